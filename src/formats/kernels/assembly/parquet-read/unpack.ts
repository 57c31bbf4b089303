// Bit-packed integers, lowest bit first. Both loops may touch a few values past the end.

/** A value this wide fits four bytes wherever in a byte it starts. */
const MOST_LANE_BITS: u32 = 25;

function laneStarts(firstBit: u32, width: u32): v128 {
  return i32x4.add(i32x4.splat(firstBit & 7), i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(width)));
}

/** The swizzle that brings each lane the four bytes that hold its value. */
function laneBytes(starts: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(starts, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

/** Lanes cannot shift by different amounts, so a multiplication moves every value up to bit 7. */
function laneFactors(starts: v128): v128 {
  const powers = i8x16(-128, 64, 32, 16, 8, 4, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0);
  return i8x16.swizzle(powers, v128.or(v128.and(starts, i32x4.splat(7)), i32x4.splat(0x08080800)));
}

/** Unpacks values of up to 64 bits, one at a time. `firstBit` is below 8. */
export function unpackWide<T>(source: usize, firstBit: u32, width: u32, count: i32, target: usize): void {
  const mask: u64 = width === 64 ? u64.MAX_VALUE : ((<u64>1) << width) - 1;
  let at = source;
  let bit = firstBit;
  for (let i = 0; i < count; i++) {
    const ninthByte = ((<u64>load<u8>(at, 8)) << 1) << (63 - bit);
    store<T>(target + <usize>i * sizeof<T>(), <T>(((load<u64>(at) >> bit) | ninthByte) & mask));
    at += (bit + width) >> 3;
    bit = (bit + width) & 7;
  }
}

/** Unpacks values of up to 32 bits to 32-bit words. `firstBit` is below 8. */
export function unpack(source: usize, firstBit: u32, width: u32, count: i32, target: usize): void {
  if (width > MOST_LANE_BITS) {
    unpackWide<u32>(source, firstBit, width, count, target);
    return;
  }
  // Eight values take `width` whole bytes, so one pattern serves every eight.
  const lowStarts = laneStarts(firstBit, width);
  const highStarts = laneStarts(firstBit + 4 * width, width);
  const highOffset: usize = (firstBit + 4 * width) >> 3;
  const lowBytes = laneBytes(lowStarts);
  const highBytes = laneBytes(highStarts);
  const lowFactors = laneFactors(lowStarts);
  const highFactors = laneFactors(highStarts);
  const mask = i32x4.splat((1 << width) - 1);
  const end = target + ((<usize>count) << 2);
  let from = source;
  let to = target;
  // V8 lifts the patterns out of a loop only if it runs at least once.
  do {
    const low = i32x4.mul(i8x16.swizzle(v128.load(from), lowBytes), lowFactors);
    const high = i32x4.mul(i8x16.swizzle(v128.load(from + highOffset), highBytes), highFactors);
    v128.store(to, v128.and(i32x4.shr_u(low, 7), mask));
    v128.store(to, v128.and(i32x4.shr_u(high, 7), mask), 16);
    from += width;
    to += 32;
  } while (to < end);
}
