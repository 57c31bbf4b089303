// From ORC's boolean streams to bitmaps in Arrow's order.

/** Reverses the bits of each byte. */
function reflect(bytes: v128): v128 {
  const nibbles = i8x16(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15);
  const low = i8x16.swizzle(nibbles, v128.and(bytes, i8x16.splat(15)));
  return v128.or(i16x8.shl(low, 4), i8x16.swizzle(nibbles, i8x16.shr_u(bytes, 4)));
}

/** In place: bits stored highest first become a bitmap that starts at the bit numbered `firstBit`, from 0 to 7. */
export function toBitmap(bytes: usize, firstBit: i32, length: i32): void {
  for (const end = bytes + ((length + 7) >>> 3); bytes < end; bytes += 16) {
    const here = i64x2.shr_u(inline.always(reflect(v128.load(bytes))), firstBit);
    const next = i64x2.shl(inline.always(reflect(v128.load(bytes, 1))), 8 - firstBit);
    v128.store(bytes, v128.or(here, next));
  }
}

/** One byte, 0 or 1, for each bit. */
export function bitsToBytes(bitmap: usize, length: i32, out: usize): void {
  const places = i64x2(0, 0x0101010101010101);
  const masks = i64x2.splat(0x8040201008040201);
  for (let row = 0; row < length; row += 16) {
    const bits = v128.and(i8x16.swizzle(v128.load16_splat(bitmap + (row >>> 3)), places), masks);
    v128.store(out + row, i8x16.min_u(bits, i8x16.splat(1)));
  }
}

/** Gives `dense`'s bits, in order, to the rows that are valid in `validity`, and clears the others. */
export function spreadBits(dense: usize, validity: usize, length: i32, out: usize): void {
  let used: u32 = 0;
  for (let at: usize = 0, end = <usize>((length + 7) >>> 3); at < end; at += 4) {
    let rows = load<u32>(validity + at);
    const count = popcnt(rows);
    let result = rows;
    // Nulls are usually few, so the loop ends after the last of them.
    let nulls = ~(load<u64>(dense + (used >>> 3)) >>> <u64>(used & 7)) & (((<u64>1) << (<u64>count)) - 1);
    for (; nulls !== 0; nulls >>>= 1, rows &= rows - 1) result ^= rows & (0 - rows) & (0 - <u32>(nulls & 1));
    store<u32>(out + at, result);
    used += count;
  }
}

/** The rows of a union that are valid and have the given tag. `validity` may be 0, for no nulls. */
export function rowsWithTag(tags: usize, validity: usize, length: i32, tag: i32, out: usize): void {
  for (let row = 0; row < length; row += 16) {
    const valid = validity === 0 ? 0xffff : <i32>load<u16>(validity + (row >>> 3));
    store<u16>(out + (row >>> 3), valid & i8x16.bitmask(i8x16.eq(v128.load(tags + row), i8x16.splat(<i8>tag))));
  }
}
