// The least and greatest of one or more values.

import { commonPrefix, compareBytes, offsetAt } from '../shared/byte-strings';
import { minMaxIntegers } from '../shared/min-max';

/** Stores both bounds as 64-bit integers. */
export function minMaxSigned(values: usize, width: i32, count: i32, out: usize): void {
  if (width === 1) minMaxIntegers<i8>(values, count, out);
  else if (width === 2) minMaxIntegers<i16>(values, count, out);
  else if (width === 4) minMaxIntegers<i32>(values, count, out);
  else minMaxIntegers<i64>(values, count, out);
}

function isWideLess(a: usize, b: usize): bool {
  const aHigh = load<i64>(a, 8);
  const bHigh = load<i64>(b, 8);
  return (<i32>(aHigh < bHigh) | (<i32>(aHigh === bHigh) & <i32>(load<u64>(a) < load<u64>(b)))) !== 0;
}

/** Stores both bounds as 128-bit integers. */
export function minMaxWide(values: usize, count: i32, out: usize): void {
  let least = values;
  let greatest = values;
  let leastHigh = load<i64>(values, 8);
  let greatestHigh = leastHigh;
  for (let at = values, end = values + ((<usize>count) << 4); at < end; at += 16) {
    const high = load<i64>(at, 8);
    if (high > leastHigh && high < greatestHigh) continue;
    if (inline.always(isWideLess(at, least))) {
      least = at;
      leastHigh = high;
    } else if (inline.always(isWideLess(greatest, at))) {
      greatest = at;
      greatestHigh = high;
    }
  }
  v128.store(out, v128.load(least));
  v128.store(out, v128.load(greatest), 16);
}

function floatBounds<T>(values: usize, count: i32, out: usize): bool {
  const end = values + <usize>count * sizeof<T>();
  // The first value again, so that the last vector is whole.
  v128.store(end, v128.splat<T>(load<T>(values)));
  let lows = v128.splat<T>(<T>Infinity);
  let highs = v128.splat<T>(<T>-Infinity);
  let nans = i64x2.splat(0);
  let anySign = nans;
  let everySign = i64x2.splat(-1);
  for (let at = values; at < end; at += 16) {
    const lanes = v128.load(at);
    const isNan = v128.ne<T>(lanes, lanes);
    nans = v128.or(nans, isNan);
    // These take one instruction each and pass over NaN, but cannot tell the zeros apart. The signs do that.
    lows = v128.pmin<T>(lows, lanes);
    highs = v128.pmax<T>(highs, lanes);
    anySign = v128.or(anySign, v128.andnot(lanes, isNan));
    everySign = v128.and(everySign, v128.or(lanes, isNan));
  }
  const signs = v128.splat<T>(<T>-0.0);
  lows = v128.or(lows, v128.and(anySign, signs));
  highs = v128.and(highs, v128.or(everySign, v128.not(signs)));
  v128.store(out, lows);
  v128.store(out, highs, 16);
  let low: f64 = Infinity;
  let high: f64 = -Infinity;
  for (let lane: usize = 0; lane < 16; lane += sizeof<T>()) {
    low = min(low, <f64>load<T>(out + lane));
    high = max(high, <f64>load<T>(out + lane, 16));
  }
  store<f64>(out, low);
  store<f64>(out, high, 8);
  return v128.any_true(nans);
}

/** Stores both bounds as doubles, leaving NaN out, and tells whether there was one. It writes past the values. */
export function minMaxFloats(values: usize, width: i32, count: i32, out: usize): bool {
  return width === 4 ? floatBounds<f32>(values, count, out) : floatBounds<f64>(values, count, out);
}

const KEY_MASKS = memory.data<i64>([-1, 0, 0]);

/** The first eight bytes, filled up with zeros, as a number that orders as they do. */
function sortKey(bytes: usize, length: i32): u64 {
  const head = v128.and(v128.load(bytes), v128.load(KEY_MASKS + 8 - min(length, 8)));
  return i64x2.extract_lane(i8x16.shuffle(head, head, 7, 6, 5, 4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
}

/** Stores the address and length of each bound. `chosen` has a byte for each value, or is 0 to take them all. */
export function minMaxBytes(offsets: usize, data: usize, count: i32, chosen: usize, out: usize): void {
  let first = 0;
  while (chosen !== 0 && load<u8>(chosen + first) === 0) first++;
  let least = data + offsetAt(offsets, first);
  let leastLength = offsetAt(offsets, first + 1) - offsetAt(offsets, first);
  let greatest = least;
  let greatestLength = leastLength;
  // Most values start with what the bounds share, and the next bytes show that they lie between them.
  let shared = 0;
  let leastKey: u64 = 0;
  let greatestKey: u64 = 0;
  for (let i = first + 1; i < count; i++) {
    if (chosen !== 0 && load<u8>(chosen + i) === 0) continue;
    const value = data + offsetAt(offsets, i);
    const length = offsetAt(offsets, i + 1) - offsetAt(offsets, i);
    if (length >= shared && inline.always(commonPrefix(value, least, shared)) === shared) {
      const key = inline.always(sortKey(value + shared, length - shared));
      if (key > leastKey && key < greatestKey) continue;
    }
    if (inline.always(compareBytes(value, length, greatest, greatestLength)) > 0) {
      greatest = value;
      greatestLength = length;
    } else if (inline.always(compareBytes(value, length, least, leastLength)) < 0) {
      least = value;
      leastLength = length;
    } else {
      continue;
    }
    shared = commonPrefix(least, greatest, min(leastLength, greatestLength));
    leastKey = sortKey(least + shared, leastLength - shared);
    greatestKey = sortKey(greatest + shared, greatestLength - shared);
  }
  v128.store(out, i32x4(<i32>least, leastLength, <i32>greatest, greatestLength));
}

/** Sets the byte of each code. */
export function markCodes(codes: usize, count: i32, marks: usize): void {
  for (let i = 0; i < count; i++) store<u8>(marks + offsetAt(codes, i), 1);
}
