// Sums for statistics. Each may overwrite the 16 bytes after its values.

/**
 * Adds up 64-bit words exactly, the even ones apart from the odd. It stores both sums of their low halves, then both
 * of their high halves. In 128-bit values the even words are unsigned.
 */
export function sumWords(words: usize, count: i32, isWide: bool, out: usize): void {
  const end = words + ((<usize>count) << 3);
  store<i64>(end, 0);
  // Flipping the sign bit makes a word unsigned, and too high by a known amount.
  const bias = i64x2(isWide ? 0 : i64.MIN_VALUE, i64.MIN_VALUE);
  let lows = i64x2.splat(0);
  let highs = i64x2.splat(0);
  for (let at = words; at < end; at += 16) {
    const pair = v128.load(at);
    lows = i64x2.add(lows, v128.and(pair, i64x2.splat(0xffffffff)));
    highs = i64x2.add(highs, i64x2.shr_u(v128.xor(pair, bias), 32));
  }
  v128.store(out, lows);
  v128.store(out, i64x2.sub(highs, i64x2.mul(i64x2.shr_u(bias, 32), i64x2.splat((count + 1) >>> 1))), 16);
}

export function sumFloats(values: usize, width: i32, count: i32): f64 {
  const end = values + count * width;
  store<i64>(end, 0);
  let sums = f64x2.splat(0);
  for (let at = values; at < end; at += 2 * width) {
    sums = f64x2.add(sums, width === 8 ? v128.load(at) : f64x2.promote_low_f32x4(v128.load64_zero(at)));
  }
  return f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1);
}

export function countFlags(flags: usize, count: i32): i32 {
  store<i64>(flags + count, 0);
  let set: u64 = 0;
  for (let i = 0; i < count; i += 8) set += popcnt(load<u64>(flags + i));
  return <i32>set;
}
