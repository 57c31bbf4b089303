// Byte run length encoding, and the flags (a byte each, 0 or 1) that boolean streams are made from.

import { copyShort } from '../shared/byte-strings';

const LEAST_REPEAT = 3;
const MOST_REPEAT = 130;
const MOST_LITERALS = 128;

/** How many of the `most` bytes come before three equal ones. */
function literalLength(bytes: usize, most: i32, available: i32): i32 {
  for (let at = 0; at < most; at += 16) {
    const middle = v128.load(bytes + at, 1);
    const triples = i8x16.bitmask(
      v128.and(i8x16.eq(v128.load(bytes + at), middle), i8x16.eq(middle, v128.load(bytes + at, 2))),
    );
    if (triples === 0) continue;
    const first = at + ctz(triples);
    return first + LEAST_REPEAT <= available ? min(first, most) : most;
  }
  return most;
}

function repeatLength(bytes: usize, most: i32): i32 {
  const repeated = v128.load8_splat(bytes);
  for (let at = 0; at < most; at += 16) {
    const others = i8x16.bitmask(i8x16.ne(v128.load(bytes + at), repeated));
    if (others !== 0) return min(at + ctz(others), most);
  }
  return most;
}

/** Gives the end of what it wrote, which takes at most 2 bytes for each one. */
export function encodeByteRuns(out: usize, bytes: usize, count: i32): usize {
  let target = out;
  for (let done = 0; done < count; ) {
    const rest = count - done;
    let length = literalLength(bytes + done, min(rest, MOST_LITERALS), rest);
    if (length > 0) {
      store<u8>(target, -length);
      copyShort(target + 1, bytes + done, length);
      target += 1 + length;
    } else {
      length = repeatLength(bytes + done, min(rest, MOST_REPEAT));
      store<u8>(target, length - LEAST_REPEAT);
      store<u8>(target, load<u8>(bytes + done), 1);
      target += 2;
    }
    done += length;
  }
  return target;
}

/** Replaces each eight flags with a byte, the first flag in its highest bit. */
export function packFlags(flags: usize, byteCount: i32): void {
  for (let i = 0; i < byteCount; i += 2) {
    const lanes = v128.load(flags + ((<usize>i) << 3));
    const reversed = i8x16.shuffle(lanes, lanes, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8);
    store<u16>(flags + i, i8x16.bitmask(i8x16.ne(reversed, i8x16.splat(0))));
  }
}

/** Makes a flag of each bit of a validity bitmap. */
export function expandBits(flags: usize, bitmap: usize, length: i32): void {
  const bytes = i64x2(0, 0x0101010101010101);
  const bits = i64x2.splat(0x8040201008040201);
  for (let i = 0; i < length; i += 16) {
    const spread = i8x16.swizzle(v128.load16_splat(bitmap + (i >>> 3)), bytes);
    v128.store(flags + i, i8x16.min_u(v128.and(spread, bits), i8x16.splat(1)));
  }
}

/** Makes a bitmap of the rows that have `tag`, among those in `validity` (0 for all). */
export function markTag(bitmap: usize, tags: usize, validity: usize, length: i32, tag: i32): void {
  for (let i = 0; i < length; i += 16) {
    const valid = validity === 0 ? 0xffff : <i32>load<u16>(validity + (i >>> 3));
    store<u16>(bitmap + (i >>> 3), i8x16.bitmask(i8x16.eq(v128.load(tags + i), i8x16.splat(<i8>tag))) & valid);
  }
}
