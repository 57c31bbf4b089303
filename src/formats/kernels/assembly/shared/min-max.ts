// The least and greatest of a run of integers.

function lesser<T>(a: v128, b: v128): v128 {
  if (sizeof<T>() === 8) return v128.bitselect(a, b, i64x2.lt_s(a, b));
  else return v128.min<T>(a, b);
}

function greater<T>(a: v128, b: v128): v128 {
  if (sizeof<T>() === 8) return v128.bitselect(b, a, i64x2.lt_s(a, b));
  else return v128.max<T>(a, b);
}

const LANES = memory.data(32, 16);

/** Stores the least of one or more signed values at `out` and the greatest after it, each as 64 bits. */
export function minMaxIntegers<T>(values: usize, count: i32, out: usize): void {
  const end = values + <usize>count * sizeof<T>();
  let lows = v128.splat<T>(load<T>(values));
  let highs = lows;
  let at = values;
  for (; at + 64 <= end; at += 64) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    lows = lesser<T>(lows, lesser<T>(lesser<T>(a, b), lesser<T>(c, d)));
    highs = greater<T>(highs, greater<T>(greater<T>(a, b), greater<T>(c, d)));
  }
  v128.store(LANES, lows);
  v128.store(LANES, highs, 16);
  let low = <i64>load<T>(values);
  let high = low;
  for (let lane: usize = 0; lane < 16; lane += sizeof<T>()) {
    low = min(low, <i64>load<T>(LANES + lane));
    high = max(high, <i64>load<T>(LANES + lane, 16));
  }
  for (; at < end; at += sizeof<T>()) {
    low = min(low, <i64>load<T>(at));
    high = max(high, <i64>load<T>(at));
  }
  store<i64>(out, low);
  store<i64>(out, high, 8);
}
