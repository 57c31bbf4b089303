// Finding each Snappy tag from the one before is a chain of slow steps. So sixteen bytes at a time are measured as if
// each were a tag, and the decoder takes one step for every two elements.

export const MEASURED_BYTES: u32 = 2048;
/** For each byte, the size of the short element that would start there. */
export const SIZES = <u32>memory.data(MEASURED_BYTES + 64, 16);
/** The same with the size of the next element added, unless that starts too far on. */
export const PAIR_SIZES = <u32>memory.data(MEASURED_BYTES + 64, 16);

function sizesOf(tags: v128): v128 {
  const ones = i8x16.splat(1);
  const kinds = v128.and(tags, i8x16.splat(3));
  const literalBytes = i8x16.add(v128.and(i16x8.shr_u(tags, 2), i8x16.splat(63)), ones);
  return i8x16.add(i8x16.add(kinds, ones), v128.and(literalBytes, i8x16.eq(kinds, i8x16.splat(0))));
}

/** Reads up to 32 bytes past `end`. */
export function measureElements(source: u32, end: u32): void {
  let sizes = inline.always(sizesOf(v128.load(source)));
  let at: u32 = 0;
  do {
    const later = inline.always(sizesOf(v128.load(source + at, 16)));
    const next = i8x16.add(sizes, i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    const nextSizes = v128.or(i8x16.swizzle(sizes, next), i8x16.swizzle(later, i8x16.sub(next, i8x16.splat(16))));
    v128.store(at, sizes, SIZES);
    v128.store(at, i8x16.add(sizes, nextSizes), PAIR_SIZES);
    sizes = later;
    at += 16;
  } while (at < end - source);
}
