// Java's text of a float or double: the shortest digits that read back, and at least two. The digits come from
// Giulietti's Schubfach method.

import { multiplyHigh, powerOfTen } from '../shared/wide';
import { byteAt, copyBytes, POINT, putByte, putWord, ZERO } from './bytes';
import { countDigits, putPadded } from './digits';
import { putInteger, putSign } from './integer';
import { INFINITY, NAN } from './parse-float';
import { binaryExponent, powerHigh, powerLow } from './powers';

const DIGITS = memory.data(64);
const MOST_EXACT_POWER = 55;

/** value × 10^exponent ÷ 2^128 with the table's scaling, made odd if it is not whole. */
function scaleToOdd(value: u64, exponent: i32): u64 {
  const roundedUp = powerLow(exponent) + <u64>(exponent < 0 || exponent > MOST_EXACT_POWER);
  const carry = inline.always(multiplyHigh(roundedUp, value));
  const fraction = powerHigh(exponent) * value + carry;
  return (inline.always(multiplyHigh(powerHigh(exponent), value)) + <u64>(fraction < carry)) | <u64>(fraction > 1);
}

/** Writes digits with a point after the first `wholeDigits`, and no trailing zeros but one after the point. */
function putWithPoint(target: usize, digits: u64, count: i32, wholeDigits: i32): usize {
  let at = target;
  if (wholeDigits <= 0) {
    at = putPadded(putByte(putByte(at, ZERO), POINT), digits, count - wholeDigits);
  } else if (wholeDigits >= count) {
    return putByte(putByte(putPadded(at, digits * powerOfTen(wholeDigits - count), wholeDigits), POINT), ZERO);
  } else {
    putPadded(DIGITS, digits, count);
    at = copyBytes(putByte(copyBytes(at, DIGITS, wholeDigits), POINT), DIGITS + wholeDigits, count - wholeDigits);
  }
  while (byteAt(at - 1) === ZERO && byteAt(at - 2) !== POINT) at--;
  return at;
}

function putScaled(target: usize, digits: u64, exponent: i32): usize {
  const count = countDigits(digits);
  const wholeDigits = count + exponent;
  if (wholeDigits > -3 && wholeDigits <= 7) return putWithPoint(target, digits, count, wholeDigits);
  return putInteger(putByte(putWithPoint(target, digits, count, 1), 0x45), wholeDigits - 1);
}

/** Writes significand × 2^exponent × 10^extraExponent. At a power of two, the next value down is half as far. */
function putShortest(target: usize, significand: u64, exponent: i32, isPowerOfTwo: bool, extraExponent: i32): usize {
  const tens = (exponent * 1262611 - (isPowerOfTwo ? 524031 : 0)) >> 22;
  const shift = <u64>(exponent + binaryExponent(-tens) + 1);
  const excluded = significand & 1;
  const lowest = scaleToOdd((4 * significand - 2 + <u64>isPowerOfTwo) << shift, -tens) + excluded;
  const highest = scaleToOdd((4 * significand + 2) << shift, -tens) - excluded;
  const exact = scaleToOdd((4 * significand) << shift, -tens);
  const below = exact >> 2;
  if (below >= 100) {
    const shorter = below / 10;
    const upFits = 40 * shorter + 40 <= highest;
    if (lowest <= 40 * shorter !== upFits) return putScaled(target, shorter + <u64>upFits, tens + extraExponent + 1);
  }
  const aboveFits = 4 * below + 4 <= highest;
  const aboveIsNearer = exact + (below & 1) > 4 * below + 2;
  const roundsUp = lowest <= 4 * below !== aboveFits ? aboveFits : aboveIsNearer;
  return putScaled(target, below + <u64>roundsUp, tens + extraExponent);
}

/** `bits` holds an IEEE 754 number with the given field widths. */
export function putFloating(target: usize, bits: u64, fractionBits: i32, exponentBits: i32): usize {
  const hiddenBit = (<u64>1) << (<u64>fractionBits);
  const fraction = bits & (hiddenBit - 1);
  const allOnes = (1 << exponentBits) - 1;
  const biased = <i32>(bits >> <u64>fractionBits) & allOnes;
  if (biased === allOnes && fraction !== 0) return putWord(target, NAN, 3);
  const at = putSign(target, bits >> <u64>(fractionBits + exponentBits) !== 0);
  if (biased === allOnes) return putWord(at, INFINITY, 8);
  const exponent = max(biased, 1) - (allOnes >> 1) - fractionBits;
  if (biased !== 0) return putShortest(at, hiddenBit | fraction, exponent, fraction === 0 && biased > 1, 0);
  if (fraction === 0) return putWithPoint(at, 0, 1, 1);
  // The very smallest values are scaled up, or they would have only one digit.
  const isTiny = fraction < <u64>(fractionBits > 23 ? 3 : 8);
  return putShortest(at, isTiny ? fraction * 10 : fraction, exponent, false, isTiny ? -1 : 0);
}
