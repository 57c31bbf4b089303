// Each decimal is stored with a scale of its own. These bring the values to the column's scale, in place, and tell
// whether all of them fit its precision.

import { multiplyHigh, powerOfTen } from '../shared/wide';

const MOST_WORD_DIGITS = 19;

// The 128-bit magnitude being worked on.
let low: u64 = 0;
let high: u64 = 0;

function negate(): void {
  high = ~high + <u64>(low === 0);
  low = 0 - low;
}

function scaleUp(digits: i32): void {
  for (; digits > 0; digits -= MOST_WORD_DIGITS) {
    const factor = powerOfTen(min(digits, MOST_WORD_DIGITS));
    high = high * factor + multiplyHigh(low, factor);
    low *= factor;
  }
}

/** Rounds half up, as Hive does. */
function scaleDown(digits: i64): void {
  let lastDigit: u64 = 0;
  for (; digits > 0 && (low | high | lastDigit) !== 0; digits--) {
    const middle = ((high % 10) << 32) | (low >>> 32);
    const bottom = ((middle % 10) << 32) | (low & 0xffffffff);
    high /= 10;
    low = ((middle / 10) << 32) | (bottom / 10);
    lastDigit = bottom % 10;
  }
  if (lastDigit >= 5 && ++low === 0) high++;
}

function hasAtMost(digits: i64): bool {
  if (digits <= MOST_WORD_DIGITS) return high === 0 && low < powerOfTen(<i32>max(digits, 0));
  const first = powerOfTen(MOST_WORD_DIGITS);
  const second = powerOfTen(<i32>digits - MOST_WORD_DIGITS);
  const limitHigh = multiplyHigh(first, second);
  return high < limitHigh || (high === limitHigh && low < first * second);
}

function rescaleOne<T>(at: usize, addedDigits: i64, precision: i32): bool {
  low = load<u64>(at);
  high = sizeof<T>() === 16 ? load<u64>(at, 8) : <u64>(<i64>low >> 63);
  const isNegative = <i64>high < 0;
  if (isNegative) negate();
  if (addedDigits < 0) scaleDown(-addedDigits);
  if (!inline.always(hasAtMost(<i64>precision - max(addedDigits, 0)))) return false;
  if (addedDigits > 0) scaleUp(<i32>min(addedDigits, <i64>precision));
  if (isNegative) negate();
  store<u64>(at, low);
  if (sizeof<T>() === 16) store<u64>(at, high, 8);
  return true;
}

function allEqual(scales: usize, count: i32, scale: i32): bool {
  const expected = i32x4.splat(scale);
  let differences = i32x4.splat(0);
  let row = 0;
  for (; row + 8 <= count; row += 8, scales += 32) {
    const here = v128.or(v128.xor(v128.load(scales), expected), v128.xor(v128.load(scales, 16), expected));
    differences = v128.or(differences, here);
  }
  for (; row < count; row++, scales += 4) if (load<i32>(scales) !== scale) return false;
  return !v128.any_true(differences);
}

/** For values of one word. */
export function fitPrecision(values: usize, count: i32, precision: i32): bool {
  const most = <i64>powerOfTen(precision) - 1;
  const bounds = i64x2.splat(most);
  let signs = i64x2.splat(0);
  let row = 0;
  for (; row + 4 <= count; row += 4, values += 32) {
    const a = v128.load(values);
    const b = v128.load(values, 16);
    signs = v128.or(signs, v128.or(i64x2.add(bounds, a), i64x2.sub(bounds, a)));
    signs = v128.or(signs, v128.or(i64x2.add(bounds, b), i64x2.sub(bounds, b)));
  }
  for (; row < count; row++, values += 8) if (<u64>(load<i64>(values) + most) > <u64>(2 * most)) return false;
  return i64x2.bitmask(signs) === 0;
}

/** T is i64 or v128. */
export function rescale<T>(values: usize, scales: usize, count: i32, precision: i32, scale: i32): bool {
  if (sizeof<T>() === 8 && allEqual(scales, count, scale)) return fitPrecision(values, count, precision);
  const wordDigits = <i64>min(precision, MOST_WORD_DIGITS - 1);
  for (const end = scales + count * 4; scales < end; scales += 4, values += sizeof<T>()) {
    const addedDigits = <i64>scale - <i64>load<i32>(scales);
    const value = load<i64>(values);
    const isOneWord = sizeof<T>() === 8 || load<i64>(values, 8) === value >> 63;
    // Hive strips trailing zeros, so small values that need a few digits added are the common case.
    if (
      isOneWord &&
      <u64>addedDigits <= <u64>wordDigits &&
      <u64>abs(value) < powerOfTen(<i32>(wordDigits - addedDigits))
    ) {
      store<i64>(values, value * <i64>powerOfTen(<i32>addedDigits));
    } else if (!rescaleOne<T>(values, addedDigits, precision)) {
      return false;
    }
  }
  return true;
}
