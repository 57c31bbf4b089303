import { multiplyHigh, powerOfTen } from '../shared/wide';
import { byteAt, dropBlanks, MINUS, POINT, putByte, skipBlanks, ZERO } from './bytes';
import { digitsValue, loadDigits, nonDigits, putPadded, putUnsigned, shortNumber, skipZeros } from './digits';
import { putSign } from './integer';
import * as numeral from './numeral';
import { FAILED, PARSED } from './outcome';

const MOST_SHORT_PRECISION = 18;
const MOST_DIGITS = 39;
const DIGITS = memory.data(64);

/** The digit at a position among the last numeral's, counted through the point. It is 0 beyond either end. */
function digitAt(position: i32): u32 {
  const wholeDigits = <i32>(numeral.wholeEnd - numeral.wholeStart);
  if (position < wholeDigits) return position < 0 ? 0 : byteAt(numeral.wholeStart + position) - ZERO;
  const at = numeral.fractionStart + <usize>(position - wholeDigits);
  return at < numeral.fractionEnd ? byteAt(at) - ZERO : 0;
}

/** The position of the last numeral's first digit other than 0, or -1. */
function firstSignificant(): i32 {
  const inWhole = skipZeros(numeral.wholeStart, numeral.wholeEnd);
  if (inWhole < numeral.wholeEnd) return <i32>(inWhole - numeral.wholeStart);
  const inFraction = skipZeros(numeral.fractionStart, numeral.fractionEnd);
  if (inFraction === numeral.fractionEnd) return -1;
  return <i32>(numeral.wholeEnd - numeral.wholeStart + inFraction - numeral.fractionStart);
}

/** Any spelling, at any precision. Digits past the scale round half up. */
export function parseDecimal(start: usize, end: usize, target: usize, precision: i32, scale: i32): i32 {
  if (!numeral.scan(skipBlanks(start, end), dropBlanks(skipBlanks(start, end), end))) return FAILED;
  const first = firstSignificant();
  const cut = first < 0 ? -1 : <i32>(numeral.wholeEnd - numeral.wholeStart) + numeral.exponent + scale;
  if (cut - first > precision) return FAILED;
  let low: u64 = 0;
  let high: u64 = 0;
  let nines = 0;
  for (let position = first; position < cut; position++) {
    const digit = <u64>digitAt(position);
    const carry = multiplyHigh(low, 10);
    low = low * 10 + digit;
    high = high * 10 + carry + <u64>(low < digit);
    nines += <i32>(digit === 9);
  }
  if (digitAt(cut) >= 5) {
    if (nines === precision) return FAILED;
    high += <u64>(++low === 0);
  }
  store<u64>(target, numeral.negative ? 0 - low : low);
  if (precision > MOST_SHORT_PRECISION) store<u64>(target, numeral.negative ? ~high + <u64>(low === 0) : high, 8);
  return PARSED;
}

/** The unscaled value of digits that have exactly `scale` after the point, or -1 for any other spelling. */
function fullScaleNumber(start: usize, length: usize, scale: usize): i64 {
  if (scale === 0) return inline.always(shortNumber(start, length));
  if (<isize>length <= <isize>scale || byteAt(start + length - scale - 1) !== POINT) return -1;
  if (length <= 9 && scale < 8) {
    // The eight bytes before the end hold the fraction in place; those before the last byte hold the rest.
    const fractionMask = (<u64>-1) << (64 - <u64>scale * 8);
    const digits = (loadDigits(start, length - 1) & ~fractionMask) | (loadDigits(start + 1, length - 1) & fractionMask);
    return nonDigits(digits) !== 0 ? -1 : <i64>digitsValue(digits);
  }
  if (length > <usize>MOST_SHORT_PRECISION + 1) return -1;
  const whole = shortNumber(start, length - scale - 1);
  const fraction = shortNumber(start + length - scale, scale);
  return (whole | fraction) < 0 ? -1 : whole * <i64>powerOfTen(<i32>scale) + fraction;
}

export function parsePlainDecimal(start: usize, end: usize, target: usize, precision: i32, scale: i32): bool {
  const sign = <usize>(byteAt(start) === MINUS);
  const magnitude = inline.always(fullScaleNumber(start + sign, end - start - sign, scale));
  store<i64>(target, select<i64>(-magnitude, magnitude, sign));
  return <u64>magnitude < powerOfTen(precision);
}

export function putShortDecimal(target: usize, value: i64, scale: i32): usize {
  const magnitude = <u64>abs(value);
  const whole = magnitude / powerOfTen(scale);
  const at = inline.always(putUnsigned(putSign(target, value < 0), whole));
  return scale === 0 ? at : inline.always(putPadded(putByte(at, POINT), magnitude - whole * powerOfTen(scale), scale));
}

/** Writes a 128-bit magnitude to DIGITS, with leading zeros. */
function spellWide(lowWord: u64, highWord: u64): void {
  let low = lowWord;
  let high = highWord;
  for (let group: usize = 5; group > 0; group--) {
    const upper = ((high % 100000000) << 32) | (low >> 32);
    const lower = ((upper % 100000000) << 32) | (low & 0xffffffff);
    high /= 100000000;
    low = ((upper / 100000000) << 32) | (lower / 100000000);
    putPadded(DIGITS + (group - 1) * 8, lower % 100000000, 8);
  }
}

export function putWideDecimal(target: usize, low: u64, high: i64, scale: i32): usize {
  if (high < 0) spellWide(0 - low, ~(<u64>high) + <u64>(low === 0));
  else spellWide(low, <u64>high);
  const point = DIGITS + <usize>(MOST_DIGITS + 1 - scale);
  let at = putSign(target, high < 0);
  for (let digit = skipZeros(DIGITS, point - 1); digit < point + <usize>scale; digit++) {
    if (digit === point) at = putByte(at, POINT);
    at = putByte(at, byteAt(digit));
  }
  return at;
}

/** The end of a number that has a point, once its trailing zeros are gone, and the point too if nothing follows. */
export function dropTrailingZeros(end: usize): usize {
  let at = end;
  while (byteAt(at - 1) === ZERO) at--;
  return byteAt(at - 1) === POINT ? at - 1 : at;
}
