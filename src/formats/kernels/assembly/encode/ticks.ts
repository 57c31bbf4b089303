const NANOS_PER_SECOND: i64 = 1_000_000_000;

function convertTicks(source: usize, count: i32, ticksPerSecond: i64, target: usize): i32 {
  const nanosPerTick = <u32>(NANOS_PER_SECOND / ticksPerSecond);
  const mostSeconds = i64.MAX_VALUE / ticksPerSecond;
  for (let i = 0; i < count; i++) {
    const nanos = load<u32>(source + 16 * i);
    const seconds = load<i64>(source + 16 * i, 8);
    const fraction = nanos / nanosPerTick;
    const ticks = seconds * ticksPerSecond + fraction;
    // In the first and the last second that fit in part, an overflow shows in the sign.
    const overflows = seconds > mostSeconds || seconds < -mostSeconds - 1 || (ticks ^ seconds) < 0;
    if (overflows || fraction * nanosPerTick !== nanos) return i;
    store<i64>(target + 8 * i, ticks);
  }
  return count;
}

/** `digits` is 3, 6 or 9. Stops at the first timestamp that 64 bits cannot hold exactly, and gives how many it took. */
export function toTicks(source: usize, count: i32, digits: i32, target: usize): i32 {
  if (digits === 3) return inline.always(convertTicks(source, count, 1_000, target));
  if (digits === 6) return inline.always(convertTicks(source, count, 1_000_000, target));
  return inline.always(convertTicks(source, count, NANOS_PER_SECOND, target));
}
