// Values in the layout of skep's columns to Parquet's physical types.

const JULIAN_DAY_OF_1970: i64 = 2_440_588;
const SECONDS_PER_DAY: i64 = 86_400;
const NANOS_PER_SECOND: i64 = 1_000_000_000;

/** From integers of 1, 2 or 8 bytes that are known to fit. */
export function toInt32(source: usize, width: u32, count: i32, target: usize): void {
  for (let i: u32 = 0; i < <u32>count; i++) {
    const spareBits = width < 4 ? 32 - 8 * width : 0;
    store<i32>(target + 4 * i, (load<i32>(source + i * width) << spareBits) >> spareBits);
  }
}

/** Keeps the low `targetWidth` bytes of each integer, highest first. */
export function toBigEndian(source: usize, width: u32, count: i32, target: usize, targetWidth: u32): void {
  const order = i8x16.sub(
    i8x16.splat(<i8>(targetWidth - 1)),
    i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
  );
  for (let i: u32 = 0; i < <u32>count; i++) {
    v128.store(target + i * targetWidth, i8x16.swizzle(v128.load(source + i * width), order));
  }
}

export function toInt96(source: usize, count: i32, target: usize): void {
  for (let i = 0; i < count; i++) {
    const seconds = load<i64>(source + 16 * i, 8);
    const truncated = seconds / SECONDS_PER_DAY;
    const day = truncated + ((seconds - truncated * SECONDS_PER_DAY) >> 63);
    store<i64>(target + 12 * i, (seconds - day * SECONDS_PER_DAY) * NANOS_PER_SECOND + load<i64>(source + 16 * i));
    store<i32>(target + 12 * i, <i32>(day + JULIAN_DAY_OF_1970), 8);
  }
}
