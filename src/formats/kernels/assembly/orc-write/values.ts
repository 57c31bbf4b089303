// Turning a column's values into what its streams hold.

import { writeVarint } from '../shared/write-varint';
import { bitsOf, zigzag } from './bit-packing';

const TIMESTAMP_EPOCH_SECONDS: i64 = 1420070400;
const NANOS_PER_MILLI = 1000000;

function widen<T>(words: usize, values: usize, count: i32): void {
  for (let i: usize = 0; i < <usize>count; i++) store<i64>(words + (i << 3), load<T>(values + i * sizeof<T>()));
}

/** Makes 64-bit words of signed integers of 1, 2 or 4 bytes. */
export function widenIntegers(words: usize, values: usize, width: i32, count: i32): void {
  if (width === 1) widen<i8>(words, values, count);
  else if (width === 2) widen<i16>(words, values, count);
  else {
    for (let at: usize = 0, end = (<usize>count) << 2; at < end; at += 16) {
      v128.store(words + (at << 1), v128.load32x2_s(values + at));
      v128.store(words + (at << 1), v128.load32x2_s(values + at, 8), 16);
    }
  }
}

export function offsetsToLengths(words: usize, offsets: usize, count: i32): void {
  for (let at: usize = 0, end = (<usize>count) << 2; at < end; at += 16) {
    const lengths = i32x4.sub(v128.load(offsets + at, 4), v128.load(offsets + at));
    v128.store(words + (at << 1), i64x2.extend_low_i32x4_u(lengths));
    v128.store(words + (at << 1), i64x2.extend_high_i32x4_u(lengths), 16);
  }
}

/** Has no branch on the length, which varies from value to value, for up to 56 bits. */
function writeDecimal(out: usize, value: i64): usize {
  const stored = zigzag(value);
  if (stored >>> 56 !== 0) return writeVarint(out, stored);
  let groups = (stored & 0x0fffffff) | ((stored << 4) & 0x0fffffff00000000);
  groups = (groups & 0x00003fff00003fff) | ((groups << 2) & 0x3fff00003fff0000);
  groups = (groups & 0x007f007f007f007f) | ((groups << 1) & 0x7f007f007f007f00);
  const lastByteShift = (bitsOf(groups | 1) - 1) & 56;
  store<u64>(out, groups | (0x8080808080808080 & (((<u64>1) << lastByteShift) - 1)));
  return out + (lastByteShift >>> 3) + 1;
}

function writeWideDecimal(out: usize, low: u64, high: i64): usize {
  if (high === <i64>low >> 63) return writeDecimal(out, low);
  const sign = <u64>(high >> 63);
  let lowBits = (low << 1) ^ sign;
  let highBits = (((<u64>high) << 1) | (low >>> 63)) ^ sign;
  let target = out;
  for (; highBits !== 0; highBits >>>= 7) {
    store<u8>(target++, <u8>lowBits | 0x80);
    lowBits = (lowBits >>> 7) | (highBits << 57);
  }
  return writeVarint(target, lowBits);
}

/** Writes signed varints of values that are 8 or 16 bytes wide, and gives their end. */
export function encodeDecimals(out: usize, values: usize, width: i32, count: i32): usize {
  const end = values + count * width;
  let target = out;
  if (width === 8) {
    for (let at = values; at < end; at += 8) target = inline.always(writeDecimal(target, load<i64>(at)));
  } else {
    for (let at = values; at < end; at += 16) target = writeWideDecimal(target, load<u64>(at), load<i64>(at, 8));
  }
  return target;
}

/** The low three bits count the decimal zeros that were taken off, less one. */
function storedNanos(nanos: u32): u64 {
  if (nanos === 0 || nanos % 100 !== 0) return (<u64>nanos) << 3;
  let digits = nanos / 100;
  let zeros = 1;
  for (; digits % 10 === 0; digits /= 10) zeros++;
  return ((<u64>digits) << 3) | zeros;
}

/** Gives the index of the first value that ORC cannot hold, or -1. */
export function splitTimestamps(seconds: usize, nanos: usize, values: usize, count: i32): i32 {
  for (let i = 0; i < count; i++) {
    const fraction = load<u32>(values + ((<usize>i) << 4));
    let second = load<i64>(values + ((<usize>i) << 4), 8);
    // Readers take a second off a negative time with a millisecond or more, and 0 is not negative.
    if (second < 0 && fraction >= <u32>NANOS_PER_MILLI && ++second === 0) return i;
    store<i64>(seconds + ((<usize>i) << 3), second - TIMESTAMP_EPOCH_SECONDS);
    store<u64>(nanos + ((<usize>i) << 3), storedNanos(fraction));
  }
  return -1;
}

export function timestampsToMillis(words: usize, values: usize, count: i32): void {
  for (let i: usize = 0; i < <usize>count; i++) {
    const millis = load<i64>(values + (i << 4), 8) * 1000 + load<i64>(values + (i << 4)) / NANOS_PER_MILLI;
    store<i64>(words + (i << 3), millis);
  }
}
