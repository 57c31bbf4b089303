// Decimal digits, eight at a time in one word whose lowest byte is the first digit.

import { powerOfTen } from '../shared/wide';
import { byteAt, putWord, ZERO } from './bytes';

const ZEROS: u64 = 0x3030303030303030;

/** Takes characters less ZEROS, and sets the top bit of each byte that is no digit. */
export function nonDigits(digits: u64): u64 {
  return (((digits & 0x7f7f7f7f7f7f7f7f) + 0x7676767676767676) | digits) & 0x8080808080808080;
}

/** The `length` (1 to 8) characters at `start`, less ZEROS, after as many leading zeros as make eight. */
export function loadDigits(start: usize, length: usize): u64 {
  return (load<u64>(start) ^ ZEROS) << (64 - <u64>length * 8);
}

export function digitsValue(digits: u64): u64 {
  const pairs = ((digits * 0xa01) >> 8) & 0x00ff00ff00ff00ff;
  const quads = ((pairs * 0x640001) >> 16) & 0x0000ffff0000ffff;
  return (quads * 0x271000000001) >> 32;
}

/** The value of 1 to 16 digits, or -1 for anything else. */
export function shortNumber(start: usize, length: usize): i64 {
  if (length - 1 < 8) {
    const digits = loadDigits(start, length);
    return nonDigits(digits) !== 0 ? -1 : <i64>digitsValue(digits);
  }
  if (length - 1 >= 16) return -1;
  const high = loadDigits(start, length - 8);
  const low = load<u64>(start + length - 8) ^ ZEROS;
  if ((nonDigits(high) | nonDigits(low)) !== 0) return -1;
  return <i64>(digitsValue(high) * 100000000 + digitsValue(low));
}

export function skipDigits(start: usize, end: usize): usize {
  for (let at = start; at < end; at += 8) {
    const others = nonDigits(load<u64>(at) ^ ZEROS);
    if (others !== 0) return min(end, at + <usize>(ctz(others) >> 3));
  }
  return end;
}

export function skipZeros(start: usize, end: usize): usize {
  let at = start;
  while (at < end && byteAt(at) === ZERO) at++;
  return at;
}

/** `value` with the digits from `start` to `end` after it. It wraps past 19 digits. */
export function appendDigits(value: u64, start: usize, end: usize): u64 {
  let result = value;
  for (let at = start; at < end; at += 8) {
    const length = min<usize>(8, end - at);
    result = result * powerOfTen(<i32>length) + digitsValue(loadDigits(at, length));
  }
  return result;
}

/** The eight digits of a value below 10^8, less ZEROS. */
export function eightDigits(value: u32): u64 {
  const quads = <u64>(value / 10000) | ((<u64>(value % 10000)) << 32);
  const hundreds = ((quads * 10486) >> 20) & 0x0000007f0000007f;
  const pairs = hundreds | ((quads - hundreds * 100) << 16);
  const tens = ((pairs * 103) >> 10) & 0x000f000f000f000f;
  return tens | ((pairs - tens * 10) << 8);
}

function putGroup(target: usize, value: u32, count: i32): usize {
  return putWord(target, (eightDigits(value) | ZEROS) >> <u64>(64 - count * 8), count);
}

/** Writes exactly `count` digits, which must be enough, and at most 24. */
export function putPadded(target: usize, value: u64, count: i32): usize {
  if (count <= 8) return putGroup(target, <u32>value, count);
  const upper = value / 100000000;
  const at = count > 16 ? putGroup(target, <u32>(upper / 100000000), count - 16) : target;
  return putGroup(putGroup(at, <u32>(upper % 100000000), min(8, count - 8)), <u32>(value % 100000000), 8);
}

export function countDigits(value: u64): i32 {
  const estimate = ((64 - <i32>clz(value | 1)) * 1233) >> 12;
  return estimate + <i32>((value | 1) >= powerOfTen(estimate));
}

export function putUnsigned(target: usize, value: u64): usize {
  return inline.always(putPadded(target, value, countDigits(value)));
}
