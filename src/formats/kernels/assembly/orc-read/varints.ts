// The zigzag varints of a decimal's DATA stream, decoded to T, which is i64 or v128.

import { storeFour, unzigzagFour } from './bit-packing';
import { DAMAGED, stop } from './cursor';

const STOP_BITS: u64 = 0x8080808080808080;
/** After a long value, this many are decoded one by one before SIMD is tried again. */
const SLOW_STRETCH = 64;

/** Joins the seven-bit groups of a word, up to and including the first byte that ends a varint. */
function joinGroups(word: u64): u64 {
  const stops = ~word & STOP_BITS;
  word &= (stops ^ (stops - 1)) & ~STOP_BITS;
  word = (word & 0x007f007f007f007f) | ((word & 0x7f007f007f007f00) >>> 1);
  word = (word & 0x00003fff00003fff) | ((word & 0x3fff00003fff0000) >>> 2);
  return (word & 0x0fffffff) | ((word >>> 32) << 28);
}

/** From 1 to 8, or 9 if the varint goes on after this word. */
function bytesUsed(word: u64): usize {
  return <usize>(ctz(~word & STOP_BITS) >>> 3) + 1;
}

/** Gives the length in bytes, negated if the value does not fit T. */
function decodeOne<T>(from: usize, out: usize): i32 {
  let low = inline.always(joinGroups(load<u64>(from)));
  let high: u64 = 0;
  let length = bytesUsed(load<u64>(from));
  let fits = true;
  if (length > 8) {
    const middle = inline.always(joinGroups(load<u64>(from, 8)));
    low |= middle << 56;
    high = middle >>> 8;
    length = 8 + bytesUsed(load<u64>(from, 8));
    if (length > 16) {
      const top = joinGroups(load<u64>(from, 16));
      high |= top << 48;
      length = 16 + bytesUsed(load<u64>(from, 16));
      fits = top >>> 16 === 0 && length <= 24;
    }
    if (sizeof<T>() === 8 && high !== 0) fits = false;
  }
  const sign = 0 - (low & 1);
  store<u64>(out, ((low >>> 1) | (high << 63)) ^ sign);
  if (sizeof<T>() === 16) store<u64>(out, (high >>> 1) ^ sign, 8);
  return fits ? <i32>length : -(<i32>length);
}

function storeFourDecimals<T>(out: usize, values: v128): void {
  if (sizeof<T>() === 8) {
    inline.always(storeFour<i64>(out, values));
  } else {
    const signs = i32x4.shr_s(values, 31);
    v128.store(out, v128.shuffle<i32>(values, signs, 0, 4, 4, 4));
    v128.store(out, v128.shuffle<i32>(values, signs, 1, 5, 5, 5), 16);
    v128.store(out, v128.shuffle<i32>(values, signs, 2, 6, 6, 6), 32);
    v128.store(out, v128.shuffle<i32>(values, signs, 3, 7, 7, 7), 48);
  }
}

/** Decodes the four varints that start at `first` and after the lowest three bits of `ends`, if each fits a lane. */
function decodeFour<T>(from: usize, first: usize, ends: u32, out: usize): v128 {
  const second = ends & (ends - 1);
  let words = v128.load32_zero(first);
  words = v128.load32_lane(from + ctz(ends) + 1, words, 1);
  words = v128.load32_lane(from + ctz(second) + 1, words, 2);
  words = v128.load32_lane(from + ctz(second & (second - 1)) + 1, words, 3);
  const stops = v128.andnot(i8x16.splat(-128), words);
  const groups = v128.and(v128.and(words, i8x16.splat(0x7f)), v128.xor(stops, i32x4.sub(stops, i32x4.splat(1))));
  const pairs = i16x8.sub(groups, i16x8.shl(i16x8.shr_u(groups, 8), 7));
  const values = i32x4.dot_i16x8_s(pairs, i32x4.splat(0x40000001));
  inline.always(storeFourDecimals<T>(out, unzigzagFour(values)));
  return stops;
}

function dropThree(bits: u32): u32 {
  bits &= bits - 1;
  bits &= bits - 1;
  return bits & (bits - 1);
}

/** Takes the eight varints at `from` if none is longer than four bytes. Gives their length in bytes, or 0. */
function decodeEight<T>(from: usize, out: usize): usize {
  const ends = ~(<u32>(i8x16.bitmask(v128.load(from)) | (i8x16.bitmask(v128.load(from, 16)) << 16)));
  const fromFourth = inline.always(dropThree(ends));
  const fromFifth = fromFourth & (fromFourth - 1);
  const firstStops = inline.always(decodeFour<T>(from, from, ends, out));
  const laterStops = inline.always(decodeFour<T>(from, from + ctz(fromFourth) + 1, fromFifth, out + 4 * sizeof<T>()));
  return i32x4.all_true(i32x4.min_u(firstStops, laterStops)) ? <usize>ctz(inline.always(dropThree(fromFifth))) + 1 : 0;
}

function hasSixteenShort(from: usize, end: usize, wanted: i32): bool {
  return wanted >= 16 && from + 16 <= end && i8x16.bitmask(v128.load(from)) === 0;
}

/** Takes sixteen varints of one byte each. */
function decodeSixteen<T>(bytes: v128, out: usize): void {
  const halves = v128.and(i16x8.shr_u(bytes, 1), i8x16.splat(0x7f));
  const values = v128.xor(halves, i8x16.neg(v128.and(bytes, i8x16.splat(1))));
  const low = i16x8.extend_low_i8x16_s(values);
  const high = i16x8.extend_high_i8x16_s(values);
  inline.always(storeFourDecimals<T>(out, i32x4.extend_low_i16x8_s(low)));
  inline.always(storeFourDecimals<T>(out + 4 * sizeof<T>(), i32x4.extend_high_i16x8_s(low)));
  inline.always(storeFourDecimals<T>(out + 8 * sizeof<T>(), i32x4.extend_low_i16x8_s(high)));
  inline.always(storeFourDecimals<T>(out + 12 * sizeof<T>(), i32x4.extend_high_i16x8_s(high)));
}

/** Never passes `wanted`. */
export function decodeVarints<T>(from: usize, end: usize, wanted: i32, out: usize): i32 {
  let count = 0;
  while (count < wanted) {
    // These loops test at the bottom, which lets V8 keep their constants in registers.
    if (hasSixteenShort(from, end, wanted - count)) {
      do {
        inline.always(decodeSixteen<T>(v128.load(from), out + count * sizeof<T>()));
        count += 16;
        from += 16;
      } while (inline.always(hasSixteenShort(from, end, wanted - count)));
    }
    if (count + 8 <= wanted && from + 32 <= end) {
      do {
        const length = inline.always(decodeEight<T>(from, out + count * sizeof<T>()));
        if (length === 0) break;
        count += 8;
        from += length;
      } while (count + 8 <= wanted && from + 32 <= end);
    }
    for (const last = min(wanted, count + SLOW_STRETCH); count < last; count++) {
      const length = inline.always(decodeOne<T>(from, out + count * sizeof<T>()));
      if (from + abs(length) > end) return stop(from, count);
      if (length < 0) return DAMAGED;
      from += length;
    }
  }
  return stop(from, count);
}
