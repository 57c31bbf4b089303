import { multiplyHigh, powerOfTen } from '../shared/wide';
import { byteAt, dropBlanks, firstBytes, LOWER_CASE, MINUS, skipBlanks, skipSign } from './bytes';
import { appendDigits, skipZeros } from './digits';
import * as numeral from './numeral';
import { FAILED, PARSED, STRICT, UNDECIDED } from './outcome';
import { binaryExponent, LEAST_POWER, MOST_POWER, powerHigh, powerLow } from './powers';

export const NAN: u64 = 0x4e614e;
export const INFINITY: u64 = 0x7974696e69666e49;

/** Eisel and Lemire's method for significand × 10^exponent. NaN if the table's 128 bits cannot settle the rounding. */
function nearestDouble(significand: u64, exponent: i32): f64 {
  if (exponent < LEAST_POWER || exponent > MOST_POWER) return NaN;
  const shift = clz(significand);
  const normal = significand << shift;
  const carry = multiplyHigh(normal, powerLow(exponent));
  const low = normal * powerHigh(exponent) + carry;
  const high = multiplyHigh(normal, powerHigh(exponent)) + <u64>(low < carry);
  const rest = high & 0x1ff;
  if ((rest === 0x1ff && low === u64.MAX_VALUE) || (rest === 0 && low === 0)) return NaN;
  const top = high >> 63;
  const biased = binaryExponent(exponent) + 1086 + <i32>top - <i32>shift;
  if (biased < 1 || biased > 2045) return NaN;
  // The hidden bit, and any carry from rounding, add to the exponent.
  return reinterpret<f64>(((<u64>(biased - 1)) << 52) + (((high >> (top + 9)) + 1) >> 1));
}

/** The double nearest to the last numeral, without its sign. NaN if undecided. */
function magnitudeOfNumeral(): f64 {
  const whole = skipZeros(numeral.wholeStart, numeral.wholeEnd);
  const fraction =
    whole < numeral.wholeEnd ? numeral.fractionStart : skipZeros(numeral.fractionStart, numeral.fractionEnd);
  if (numeral.wholeEnd - whole + numeral.fractionEnd - fraction > 19) return NaN;
  const wholeValue = appendDigits(0, whole, numeral.wholeEnd);
  const significand = appendDigits(wholeValue, fraction, numeral.fractionEnd);
  if (significand === 0) return 0;
  const exponent = numeral.exponent - <i32>(numeral.fractionEnd - numeral.fractionStart);
  if (significand >> 53 !== 0 || abs(exponent) > 18) return nearestDouble(significand, exponent);
  // Both operands are exact, so there is one rounding.
  const power = <f64>(<i64>powerOfTen(abs(exponent)));
  return exponent < 0 ? <f64>(<i64>significand) / power : <f64>(<i64>significand) * power;
}

/** Rounding to a float by way of a double goes wrong only from a tie, which lies elsewhere among subnormals. */
function mayBeFloatTie(value: f64): bool {
  return (reinterpret<u64>(value) & 0x1fffffff) === 0x10000000 || (value !== 0 && value < <f64>f32.MIN_NORMAL_VALUE);
}

function parseSpecial<T>(start: usize, end: usize, target: usize): i32 {
  const word = skipSign(start, end);
  const letters = firstBytes(word, end - word);
  if (end - word === 3 && letters === NAN) store<T>(target, <T>NaN);
  else if (end - word === 8 && letters === INFINITY)
    store<T>(target, <T>(byteAt(start) === MINUS ? -Infinity : Infinity));
  else return FAILED;
  return PARSED;
}

/** Java reads 1.5f and 1.5d as numbers. */
function hasJavaSuffix(start: usize, end: usize): bool {
  const last = byteAt(end - 1) | LOWER_CASE;
  return end > start && (last === 0x66 || last === 0x64) && numeral.scan(start, end - 1);
}

export function parseFloating<T>(start: usize, end: usize, target: usize, flags: i32): i32 {
  const first = skipBlanks(start, end);
  const last = dropBlanks(first, end);
  if (!inline.always(numeral.scan(first, last)) && (flags & STRICT || !hasJavaSuffix(first, last))) {
    return parseSpecial<T>(first, last, target);
  }
  const magnitude = inline.always(magnitudeOfNumeral());
  if (!(<T>magnitude < <T>Infinity) || (sizeof<T>() === 4 && mayBeFloatTie(magnitude))) return UNDECIDED;
  store<T>(target, <T>(numeral.negative ? -magnitude : magnitude));
  return PARSED;
}
