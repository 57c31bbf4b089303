const JULIAN_DAY_OF_1970: i64 = 2_440_588;
const MICROS_PER_DAY: i64 = 86_400_000_000;

function storeTimestamp(target: usize, ticks: i64, ticksPerSecond: i64, moreNanos: i64): void {
  const truncated = ticks / ticksPerSecond;
  const seconds = truncated + ((ticks - truncated * ticksPerSecond) >> 63);
  store<i64>(target, (ticks - seconds * ticksPerSecond) * (1_000_000_000 / ticksPerSecond) + moreNanos);
  store<i64>(target, seconds, 8);
}

function readTicks(source: usize, count: i32, ticksPerSecond: i64, target: usize): void {
  for (let i: usize = 0; i < <usize>count; i++) {
    inline.always(storeTimestamp(target + 16 * i, load<i64>(source + 8 * i), ticksPerSecond, 0));
  }
}

/** `digits` is 3, 6 or 9. Each has its own copy of the loop, since division by a constant is far quicker. */
export function readTimestamps(source: usize, count: i32, digits: i32, target: usize): void {
  if (digits === 3) inline.always(readTicks(source, count, 1_000, target));
  else if (digits === 6) inline.always(readTicks(source, count, 1_000_000, target));
  else inline.always(readTicks(source, count, 1_000_000_000, target));
}

/** The microseconds wrap at 64 bits, as they did in Spark when it wrote years near the end of its range. */
export function readInt96(source: usize, count: i32, target: usize): void {
  for (let i: usize = 0; i < <usize>count; i++) {
    const nanos = load<i64>(source + 12 * i);
    const truncated = nanos / 1000;
    const microsOfDay = truncated + ((nanos - truncated * 1000) >> 63);
    const micros = (<i64>load<i32>(source + 12 * i, 8) - JULIAN_DAY_OF_1970) * MICROS_PER_DAY + microsOfDay;
    inline.always(storeTimestamp(target + 16 * i, micros, 1_000_000, nanos - microsOfDay * 1000));
  }
}
