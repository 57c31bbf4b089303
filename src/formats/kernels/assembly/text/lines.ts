// Finding line ends, and the delimiters of regular lines, 64 bytes at a time.

import { byteAt, CR, LF } from './bytes';

function maskOf(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = i8x16.bitmask(a) | (i8x16.bitmask(b) << 16);
  return <u64>(<u32>low) | ((<u64>(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16))) << 32);
}

function either(bytes: v128, one: v128, other: v128): v128 {
  return v128.or(i8x16.eq(bytes, one), i8x16.eq(bytes, other));
}

/** A bit for each of 64 bytes that equals `one` or `other`. */
function maskEither(at: usize, one: v128, other: v128): u64 {
  return maskOf(
    either(v128.load(at), one, other),
    either(v128.load(at, 16), one, other),
    either(v128.load(at, 32), one, other),
    either(v128.load(at, 48), one, other),
  );
}

/** Ends lines at LF, CR or CRLF, or at the end of the text. Writes their offsets into the text, and gives their count. */
export function findLines(text: usize, length: usize, starts: usize, ends: usize): usize {
  let count: usize = 0;
  let start: usize = 0;
  for (let block: usize = 0; block < length; block += 64) {
    let mask = inline.always(maskEither(text + block, i8x16.splat(<i8>LF), i8x16.splat(<i8>CR)));
    for (; mask !== 0; mask &= mask - 1) {
      const end = block + <usize>ctz(mask);
      if (end >= length) break;
      if (end < start) continue;
      store<usize>(starts + count * 4, start);
      store<usize>(ends + count++ * 4, end);
      start = end + 1 + <usize>(byteAt(text + end) === CR && byteAt(text + end + 1) === LF);
    }
  }
  if (start >= length) return count;
  store<usize>(starts + count * 4, start);
  store<usize>(ends + count * 4, length);
  return count + 1;
}

/** Writes the addresses of a mask's four lowest bits, whether or not it has that many, and gives the other bits. */
function putFour(positions: usize, block: usize, mask: u64): u64 {
  const second = mask & (mask - 1);
  const third = second & (second - 1);
  const fourth = third & (third - 1);
  store<usize>(positions, block + <usize>ctz(mask));
  store<usize>(positions, block + <usize>ctz(second), 4);
  store<usize>(positions, block + <usize>ctz(third), 8);
  store<usize>(positions, block + <usize>ctz(fourth), 12);
  return fourth & (fourth - 1);
}

/** Writing more than is needed costs less than a branch on how many there are. */
function putPositions(positions: usize, block: usize, mask: u64): usize {
  let rest = putFour(positions + 32, block, putFour(positions + 16, block, putFour(positions, block, mask)));
  for (let at = positions + 48; rest !== 0; at += 16) rest = putFour(at, block, rest);
  return positions + <usize>popcnt(mask) * 4;
}

let gridLines: usize = 0;

/** The number of lines that `findGrid` found last. */
export function lastGridLines(): usize {
  return gridLines;
}

/** Gives the end of the positions of all delimiters and LFs, or 0 if there is a CR or an escape. Sets `gridLines`. */
function findMarks(text: usize, end: usize, delimiter: u8, escapeByte: u8, positions: usize): usize {
  const lineEnds = i8x16.splat(<i8>LF);
  const delimiters = i8x16.splat(delimiter);
  let next = positions;
  let lines = i32x4.splat(0);
  let unusual = i8x16.splat(0);
  for (let block = text; block < end; block += 64) {
    let negatedLines = i8x16.splat(0);
    let mask: u64 = 0;
    for (let lane: usize = 0; lane < 64; lane += 32) {
      const first = v128.load(block + lane);
      const second = v128.load(block + lane, 16);
      const bits = i8x16.bitmask(either(first, lineEnds, delimiters));
      mask |= (<u64>(<u32>(bits | (i8x16.bitmask(either(second, lineEnds, delimiters)) << 16)))) << (<u64>lane);
      negatedLines = i8x16.add(negatedLines, i8x16.add(i8x16.eq(first, lineEnds), i8x16.eq(second, lineEnds)));
      unusual = v128.or(unusual, either(first, i8x16.splat(<i8>CR), i8x16.splat(escapeByte)));
      unusual = v128.or(unusual, either(second, i8x16.splat(<i8>CR), i8x16.splat(escapeByte)));
    }
    if (v128.any_true(unusual)) return 0;
    lines = i32x4.sub(lines, i32x4.extadd_pairwise_i16x8_s(i16x8.extadd_pairwise_i8x16_s(negatedLines)));
    next = inline.always(putPositions(next, block, mask));
  }
  gridLines =
    i32x4.extract_lane(lines, 0) +
    i32x4.extract_lane(lines, 1) +
    i32x4.extract_lane(lines, 2) +
    i32x4.extract_lane(lines, 3);
  return next;
}

/**
 * If every line ends in LF, has as many fields as the others and holds no escape, gives that number of fields, and
 * `positions` holds their spans, sharing addresses. Otherwise gives 0. The 64 bytes after the text are overwritten.
 */
export function findGrid(text: usize, length: usize, delimiter: u8, escapeByte: i32, positions: usize): usize {
  const escapeOrReturn = <u8>(escapeByte < 0 ? CR : escapeByte);
  let filler: u8 = 0x20;
  while (filler === delimiter || filler === escapeOrReturn) filler++;
  memory.fill(text + length, filler, 64);
  store<usize>(positions, text - 1);
  const end = inline.always(findMarks(text, text + length, delimiter, escapeOrReturn, positions + 4));
  if (end === 0 || gridLines === 0 || load<usize>(end - 4) !== text + length - 1) return 0;
  const fields = (end - positions - 4) / 4 / gridLines;
  if (positions + 4 + fields * gridLines * 4 !== end) return 0;
  for (let last = positions + fields * 4; last < end; last += fields * 4) {
    if (byteAt(load<usize>(last)) !== LF) return 0;
  }
  return fields;
}
