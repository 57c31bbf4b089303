// Byte strings laid end to end, with 32-bit offsets.

export function offsetAt(offsets: usize, index: i32): i32 {
  return load<i32>(offsets + ((<usize>index) << 2));
}

/** How many of the first `most` bytes are the same. It reads up to 16 bytes past them. */
export function commonPrefix(a: usize, b: usize, most: i32): i32 {
  for (let at = 0; at < most; at += 16) {
    const differing = i8x16.bitmask(i8x16.eq(v128.load(a + at), v128.load(b + at))) ^ 0xffff;
    if (differing !== 0) return min(at + ctz(differing), most);
  }
  return most;
}

/** Negative, zero or positive as `a` sorts before, with or after `b`. */
export function compareBytes(a: usize, aLength: i32, b: usize, bLength: i32): i32 {
  const shorter = min(aLength, bLength);
  const same = inline.always(commonPrefix(a, b, shorter));
  return same < shorter ? <i32>load<u8>(a + same) - <i32>load<u8>(b + same) : aLength - bLength;
}

/** Quicker than `memory.copy` for short values. It reads and writes up to 16 bytes past the end. */
export function copyShort(target: usize, source: usize, length: i32): void {
  for (let at = 0; at < length; at += 16) v128.store(target + at, v128.load(source + at));
}
