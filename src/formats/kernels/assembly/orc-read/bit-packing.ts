// Values packed with their highest bit first, unpacked straight to T, which is i32 or i64.

import { unzigzag } from './cursor';

/** The `width` bits that start `bit` bits after `from`. They must lie within eight bytes. */
export function readBits(from: usize, bit: i32, width: i32): u64 {
  const bytes = v128.load64_zero(from + (bit >>> 3));
  const word = <u64>i64x2.extract_lane(i8x16.shuffle(bytes, bytes, 7, 6, 5, 4, 3, 2, 1, 0, 8, 8, 8, 8, 8, 8, 8, 8), 0);
  return (word << (<u64>(bit & 7))) >>> <u64>(64 - width);
}

/** Stores four signed 32-bit values as T. */
export function storeFour<T>(out: usize, values: v128): void {
  if (sizeof<T>() === 4) {
    v128.store(out, values);
  } else {
    v128.store(out, i64x2.extend_low_i32x4_s(values));
    v128.store(out, i64x2.extend_high_i32x4_s(values), 16);
  }
}

export function unzigzagFour(values: v128): v128 {
  return v128.xor(i32x4.shr_u(values, 1), i32x4.shr_s(i32x4.shl(values, 31), 31));
}

/** A swizzle that gives each lane the four bytes in which its value starts, as a number. */
function bytePlaces(firstBits: v128): v128 {
  const bytes = i32x4.shr_u(firstBits, 3);
  const repeated = i8x16.shuffle(bytes, bytes, 0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12);
  return i32x4.add(repeated, i32x4.splat(0x00010203));
}

/** Lanes cannot shift by different amounts, so they multiply by these powers of two. */
function leftShifts(firstBits: v128): v128 {
  const powers = i64x2(0x8040201008040201, 0);
  return i8x16.swizzle(powers, v128.or(v128.and(firstBits, i32x4.splat(7)), i32x4.splat(0x08080800)));
}

function unpackFour(from: usize, places: v128, shifts: v128, width: i32, signed: bool): v128 {
  const values = i32x4.shr_u(i32x4.mul(i8x16.swizzle(v128.load(from), places), shifts), 32 - width);
  return signed ? inline.always(unzigzagFour(values)) : values;
}

/** Eight values a step, which is a whole number of bytes. Each value must lie within four bytes. */
function unpackNarrow<T>(from: usize, width: i32, count: i32, signed: bool, out: usize): void {
  const firstBits = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(width));
  const laterBits = i32x4.add(firstBits, i32x4.splat((4 * width) & 7));
  const firstPlaces = bytePlaces(firstBits);
  const laterPlaces = bytePlaces(laterBits);
  const firstShifts = leftShifts(firstBits);
  const laterShifts = leftShifts(laterBits);
  const end = out + count * sizeof<T>();
  // V8 moves the lines above into a loop that tests at the top, and so runs them at every step.
  do {
    inline.always(storeFour<T>(out, unpackFour(from, firstPlaces, firstShifts, width, signed)));
    inline.always(
      storeFour<T>(out + 4 * sizeof<T>(), unpackFour(from + (width >>> 1), laterPlaces, laterShifts, width, signed)),
    );
    from += width;
    out += 8 * sizeof<T>();
  } while (out < end);
}

/** Two 64-bit values a step, each of whole bytes. */
function unpackWide(from: usize, width: i32, count: i32, signed: i32, out: usize): void {
  const bytes = width >>> 3;
  const reversed: i64 = 0x0001020304050607;
  const places = i64x2(reversed, reversed + <i64>bytes * 0x0101010101010101);
  const signBits = i64x2.splat(signed);
  const end = out + count * 8;
  do {
    const values = i64x2.shr_u(i8x16.swizzle(v128.load(from), places), 64 - width);
    v128.store(out, v128.xor(i64x2.shr_u(values, signed), i64x2.neg(v128.and(values, signBits))));
    from += 2 * bytes;
    out += 16;
  } while (out < end);
}

/** `width` is one that RLE version 2 allows. Up to seven values more than `count` may be written. */
export function unpack<T>(from: usize, width: i32, count: i32, signed: i32, out: usize): void {
  if (width <= 28 || (width === 32 && sizeof<T>() === 4)) {
    if (signed) inline.always(unpackNarrow<T>(from, width, count, true, out));
    else inline.always(unpackNarrow<T>(from, width, count, false, out));
  } else if (width >= 32 && sizeof<T>() === 8) {
    unpackWide(from, width, count, signed, out);
  } else {
    for (let i = 0; i < count; i++) {
      store<T>(out + i * sizeof<T>(), <T>unzigzag(inline.always(readBits(from, i * width, width)), signed));
    }
  }
}
