// DELTA_BINARY_PACKED.

import { writeVarint } from '../shared/write-varint';
import { MOST_PACKED_BITS, pack } from './pack';

const MINIBLOCKS = 4;
const MINIBLOCK_VALUES = 64;
const BLOCK_VALUES = MINIBLOCKS * MINIBLOCK_VALUES;
const deltas = memory.data(8 * BLOCK_VALUES + 16, 16);

function writeZigzag(target: usize, value: i64): usize {
  return writeVarint(target, (value << 1) ^ (value >> 63));
}

function lesser<T>(a: v128, b: v128): v128 {
  return sizeof<T>() === 4 ? i32x4.min_s(a, b) : v128.bitselect(a, b, i64x2.lt_s(a, b));
}

/** Fills a block with the differences that follow the value at `source`, and gives the least, which also pads it. */
function takeDeltas<T>(source: usize, count: i32): T {
  const byteLength = <usize>count * sizeof<T>();
  const first = <T>(load<T>(source, sizeof<T>()) - load<T>(source));
  let leasts = v128.splat<T>(first);
  let otherLeasts = leasts;
  let at: usize = 0;
  for (; at + 32 <= byteLength; at += 32) {
    const low = v128.sub<T>(v128.load(source + at, sizeof<T>()), v128.load(source + at));
    const high = v128.sub<T>(v128.load(source + at, 16 + sizeof<T>()), v128.load(source + at, 16));
    v128.store(deltas + at, low);
    v128.store(deltas + at, high, 16);
    leasts = inline.always(lesser<T>(leasts, low));
    otherLeasts = inline.always(lesser<T>(otherLeasts, high));
  }
  leasts = lesser<T>(leasts, otherLeasts);
  leasts = lesser<T>(leasts, i64x2.shuffle(leasts, leasts, 1, 0));
  let least = min<T>(v128.extract_lane<T>(leasts, 0), v128.extract_lane<T>(leasts, 1));
  for (; at < byteLength; at += sizeof<T>()) {
    store<T>(deltas + at, load<T>(source + at, sizeof<T>()) - load<T>(source + at));
    least = min<T>(least, load<T>(deltas + at));
  }
  for (; at < <usize>BLOCK_VALUES * sizeof<T>(); at += sizeof<T>()) store<T>(deltas + at, least);
  return least;
}

/** Takes the least delta off a miniblock, and gives the width that the rest needs. */
function reduceMiniblock<T>(miniblock: usize, least: T): u32 {
  const leasts = v128.splat<T>(least);
  let usedBits = i64x2.splat(0);
  for (let at = miniblock; at < miniblock + MINIBLOCK_VALUES * sizeof<T>(); at += 16) {
    const reduced = v128.sub<T>(v128.load(at), leasts);
    v128.store(at, reduced);
    usedBits = v128.or(usedBits, reduced);
  }
  const used: u64 = i64x2.extract_lane(usedBits, 0) | i64x2.extract_lane(usedBits, 1);
  const width: u32 = 64 - <u32>clz(sizeof<T>() === 4 ? <u64>(<u32>used | <u32>(used >> 32)) : used);
  return width > MOST_PACKED_BITS ? 64 : width;
}

function writeAll<T, Unsigned>(source: usize, count: i32, target: usize): usize {
  let to = writeVarint(writeVarint(writeVarint(target, BLOCK_VALUES), MINIBLOCKS), count);
  to = writeZigzag(to, count > 0 ? <i64>load<T>(source) : 0);
  for (let done = 1; done < count; done += BLOCK_VALUES) {
    const least = takeDeltas<T>(source + <usize>(done - 1) * sizeof<T>(), min(count - done, BLOCK_VALUES));
    const widths = writeZigzag(to, <i64>least);
    to = widths + MINIBLOCKS;
    for (let index = 0; index < MINIBLOCKS; index++) {
      const miniblock = deltas + <usize>(index * MINIBLOCK_VALUES) * sizeof<T>();
      const width = reduceMiniblock<T>(miniblock, least);
      store<u8>(widths + index, width);
      to = pack<Unsigned>(miniblock, MINIBLOCK_VALUES, width, to);
    }
  }
  return to;
}

/** Writes integers of 4 or 8 bytes, whose differences wrap at that width. Gives the address after them. */
export function writeDeltas(source: usize, count: i32, width: u32, target: usize): usize {
  return width === 4 ? writeAll<i32, u32>(source, count, target) : writeAll<i64, u64>(source, count, target);
}
