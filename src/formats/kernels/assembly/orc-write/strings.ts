// Sorting a dictionary, and padding CHAR values.

import { compareBytes, copyShort, offsetAt } from '../shared/byte-strings';

const SPACE = 0x20;

function setAt(array: usize, index: i32, value: i32): void {
  store<i32>(array + ((<usize>index) << 2), value);
}

function isBefore(offsets: usize, data: usize, a: i32, b: i32): bool {
  const aStart = offsetAt(offsets, a);
  const bStart = offsetAt(offsets, b);
  const aLength = offsetAt(offsets, a + 1) - aStart;
  const bLength = offsetAt(offsets, b + 1) - bStart;
  return inline.always(compareBytes(data + aStart, aLength, data + bStart, bLength)) < 0;
}

/** One pass of a merge sort: joins each two sorted runs of `runLength` codes. */
function mergeRuns(target: usize, source: usize, runLength: i32, offsets: usize, data: usize, count: i32): void {
  for (let start = 0; start < count; start += 2 * runLength) {
    const middle = min(start + runLength, count);
    const end = min(middle + runLength, count);
    let left = start;
    let right = middle;
    let next = start;
    while (left < middle && right < end) {
      const a = offsetAt(source, left);
      const b = offsetAt(source, right);
      const takesLeft = <i32>isBefore(offsets, data, a, b);
      setAt(target, next++, select<i32>(a, b, takesLeft));
      left += takesLeft;
      right += 1 - takesLeft;
    }
    while (left < middle) setAt(target, next++, offsetAt(source, left++));
    while (right < end) setAt(target, next++, offsetAt(source, right++));
  }
}

/** Copies entries in the order of their bytes, and stores each one's new place in `ranks`. `order` is working room. */
export function sortEntries(
  sortedOffsets: usize,
  sortedData: usize,
  ranks: usize,
  order: usize,
  offsets: usize,
  data: usize,
  count: i32,
): void {
  for (let i = 0; i < count; i++) setAt(order, i, i);
  for (let runLength = 1; runLength < count; runLength *= 4) {
    mergeRuns(ranks, order, runLength, offsets, data, count);
    mergeRuns(order, ranks, 2 * runLength, offsets, data, count);
  }
  let end = 0;
  setAt(sortedOffsets, 0, 0);
  for (let rank = 0; rank < count; rank++) {
    const code = offsetAt(order, rank);
    const length = offsetAt(offsets, code + 1) - offsetAt(offsets, code);
    copyShort(sortedData + end, data + offsetAt(offsets, code), length);
    end += length;
    setAt(sortedOffsets, rank + 1, end);
    setAt(ranks, code, rank);
  }
}

/** Stores the rank of each code as a 64-bit word, and gives the total length of the values. */
export function rankCodes(words: usize, codes: usize, count: i32, ranks: usize, sortedOffsets: usize): i64 {
  let total: i64 = 0;
  for (let i = 0; i < count; i++) {
    const rank = offsetAt(ranks, offsetAt(codes, i));
    store<i64>(words + ((<usize>i) << 3), rank);
    total += offsetAt(sortedOffsets, rank + 1) - offsetAt(sortedOffsets, rank);
  }
  return total;
}

/** Copies UTF-8 values, filled up with spaces to `characters`, and gives their total length. */
export function padChars(
  paddedOffsets: usize,
  paddedData: usize,
  offsets: usize,
  data: usize,
  count: i32,
  characters: i32,
): i32 {
  let end = 0;
  setAt(paddedOffsets, 0, 0);
  for (let i = 0; i < count; i++) {
    let missing = characters;
    for (let at = offsetAt(offsets, i), last = offsetAt(offsets, i + 1); at < last; at++) {
      const byte = load<u8>(data + at);
      store<u8>(paddedData + end++, byte);
      missing -= <i32>((byte & 0xc0) !== 0x80);
    }
    for (let at = 0; at < missing; at += 16) v128.store(paddedData + end + at, i8x16.splat(<i8>SPACE));
    end += max(missing, 0);
    setAt(paddedOffsets, i + 1, end);
  }
  return end;
}
