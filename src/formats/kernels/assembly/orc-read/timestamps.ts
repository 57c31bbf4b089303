import { powerOfTen } from '../shared/wide';

const NANOS_PER_SECOND: i64 = 1_000_000_000;
const NANOS_PER_MILLISECOND: i64 = 1_000_000;

/** Pairs the two streams of a timestamp column as nanoseconds and seconds since 1970. False if a fraction is none. */
export function joinTimestamps(seconds: usize, fractions: usize, count: i32, epochSeconds: i32, out: usize): bool {
  for (const end = seconds + count * 8; seconds < end; seconds += 8, fractions += 8, out += 16) {
    const fraction = load<i64>(fractions);
    // The low three bits tell how many trailing zeros, less one, were left out.
    const zeros = <i32>fraction & 7;
    let nanos = (fraction >> 3) * <i64>powerOfTen(zeros + <i32>(zeros !== 0));
    let second = load<i64>(seconds) + <i64>epochSeconds;
    if (<u64>nanos >= <u64>NANOS_PER_SECOND) {
      // Some C++ clients passed on the negative remainder of a division.
      if (nanos >= 0 || nanos <= -NANOS_PER_SECOND) return false;
      nanos += NANOS_PER_SECOND;
      second--;
    } else if (second < 0) {
      // Java's writer divides milliseconds towards zero.
      second -= <i64>(nanos >= NANOS_PER_MILLISECOND);
    }
    store<i64>(out, nanos);
    store<i64>(out, second, 8);
  }
  return true;
}
