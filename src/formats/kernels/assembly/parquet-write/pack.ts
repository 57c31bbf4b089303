// Bit packing, lowest bit first. Each writer gives the address after what it wrote, and may touch 8 bytes past that.

/** With the 7 bits that may be pending, this many still fit one word. */
export const MOST_PACKED_BITS: u32 = 56;

/** `together` is a constant 1, 2 or 4: the values that are joined before they join the stream. */
function packTogether<T>(source: usize, count: i32, width: u64, together: u32, target: usize): void {
  const end = source + <usize>count * sizeof<T>();
  let to = target;
  let pending: u64 = 0;
  let pendingBits: u64 = 0;
  for (let from = source; from < end; from += together * sizeof<T>()) {
    let joined = <u64>load<T>(from);
    if (together > 1) joined |= (<u64>load<T>(from, sizeof<T>())) << width;
    if (together > 2)
      joined |= (<u64>load<T>(from, 2 * sizeof<T>()) | ((<u64>load<T>(from, 3 * sizeof<T>())) << width)) << (2 * width);
    pending |= joined << pendingBits;
    store<u64>(to, pending);
    pendingBits += together * width;
    to += <usize>(pendingBits >> 3);
    pending >>= pendingBits & 56;
    pendingBits &= 7;
  }
}

/** `count` is a multiple of 8, and `width` is at most MOST_PACKED_BITS or else 64. */
export function pack<T>(source: usize, count: i32, width: u32, target: usize): usize {
  if (width === 0) return target;
  if (width * 4 <= MOST_PACKED_BITS) inline.always(packTogether<T>(source, count, width, 4, target));
  else if (width * 2 <= MOST_PACKED_BITS) inline.always(packTogether<T>(source, count, width, 2, target));
  else if (width <= MOST_PACKED_BITS) inline.always(packTogether<T>(source, count, width, 1, target));
  else memory.copy(target, source, 8 * count);
  return target + <usize>(count >> 3) * width;
}

export function packBooleans(source: usize, count: i32, target: usize): usize {
  v128.store(source + count, i8x16.splat(0));
  for (let i = 0; i < count; i += 16) store<u16>(target + (i >> 3), i8x16.bitmask(i16x8.shl(v128.load(source + i), 7)));
  return target + ((count + 7) >> 3);
}
