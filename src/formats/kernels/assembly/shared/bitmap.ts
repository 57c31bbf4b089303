// Bitmaps in Arrow's order: row 0 is the lowest bit of the first byte.

export function getBit(bitmap: usize, index: i32): bool {
  return ((load<u8>(bitmap + <usize>(index >>> 3)) >>> <u8>(index & 7)) & 1) !== 0;
}
