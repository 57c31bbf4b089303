// Byte strings laid end to end, with 32-bit offsets.

export function offsetAt(offsets: usize, index: i32): i32 {
  return load<i32>(offsets + ((<usize>index) << 2));
}

/** Negative, zero or positive as `a` sorts before, with or after `b`. It reads up to 16 bytes past either. */
export function compareBytes(a: usize, aLength: i32, b: usize, bLength: i32): i32 {
  const common = min(aLength, bLength);
  for (let at = 0; at < common; at += 16) {
    const differing = i8x16.bitmask(i8x16.eq(v128.load(a + at), v128.load(b + at))) ^ 0xffff;
    if (differing === 0) continue;
    const first = at + ctz(differing);
    if (first >= common) break;
    return <i32>load<u8>(a + first) - <i32>load<u8>(b + first);
  }
  return aLength - bLength;
}

/** Quicker than `memory.copy` for short values. It reads and writes up to 16 bytes past the end. */
export function copyShort(target: usize, source: usize, length: i32): void {
  for (let at = 0; at < length; at += 16) v128.store(target + at, v128.load(source + at));
}
