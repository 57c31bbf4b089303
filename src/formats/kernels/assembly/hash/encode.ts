// Writes each row's key as bytes that compare as the values do, a column at a time. No key is a prefix of another.
// `ends` holds the address where each row's key goes on.
//
// A value follows a marker byte, and a NULL is a `nullMarker` alone. A `nullMarker` of -1 leaves markers out.
// `flip` is -1 for a descending column, else 0.

import { getBit } from '../shared/bitmap';
import { copyShort, offsetAt } from '../shared/byte-strings';

const VALUE_MARKER = 1;
/** Text ends with a 0, so the bytes 0 and 1 in it are written as this and one more than themselves. */
const ESCAPE = 1;

/** Adds `factor` times the length of each value to `sizes`. */
export function reserveBytes(sizes: usize, offsets: usize, factor: i32, rows: i32): void {
  for (let row = 0; row < rows; row++, sizes += 4) {
    store<i32>(sizes, load<i32>(sizes) + factor * (offsetAt(offsets, row + 1) - offsetAt(offsets, row)));
  }
}

/** Gives each row room for `fixedBytes` and for its size, which `ends` holds until now. */
export function placeKeys(room: usize, fixedBytes: i32, starts: usize, ends: usize, rows: i32): void {
  for (let at = 0; at < rows << 2; at += 4) {
    const size = fixedBytes + load<i32>(ends + at);
    store<usize>(starts + at, room);
    store<usize>(ends + at, room);
    room += size;
  }
}

/** Returns where the row's value goes, or 0 if it is NULL and so finished. */
function appendMarker(ends: usize, validity: usize, nullMarker: i32, row: i32): usize {
  const end = load<usize>(ends + (row << 2));
  if (nullMarker < 0) return end;
  const isNull = validity !== 0 && !getBit(validity, row);
  store<u8>(end, isNull ? nullMarker : VALUE_MARKER);
  if (!isNull) return end + 1;
  store<usize>(ends + (row << 2), end + 1);
  return 0;
}

/** The bits of a float as a signed integer of the same order, with one zero and one NaN. */
function orderedBits<T, Bits>(address: usize): Bits {
  const value = load<T>(address);
  if (!isFloat<T>()) return <Bits>value;
  const bits = load<Bits>(address);
  const magnitude = <Bits>(sizeof<T>() === 4 ? <i64>i32.MAX_VALUE : i64.MAX_VALUE);
  // biome-ignore lint/suspicious/noGlobalIsNan: this is the instruction, not the JavaScript function
  if (isNaN<f64>(<f64>value)) return magnitude;
  return bits < 0 ? <Bits>-(bits & magnitude) : bits;
}

function append<T, Bits>(
  values: usize,
  words: i32,
  validity: usize,
  nullMarker: i32,
  flip: i32,
  ends: usize,
  rows: i32,
): void {
  for (let row = 0; row < rows; row++, values += words << alignof<T>()) {
    const end = inline.always(appendMarker(ends, validity, nullMarker, row));
    if (end === 0) continue;
    const top = inline.always(orderedBits<T, Bits>(values + ((words - 1) << alignof<T>())));
    store<Bits>(end, inline.always(bswap<Bits>(top)) ^ <Bits>(flip ^ 0x80));
    if (sizeof<T>() === 8 && words === 2) store<i64>(end, bswap<i64>(load<i64>(values)) ^ <i64>flip, 8);
    store<usize>(ends + (row << 2), end + (words << alignof<T>()));
  }
}

export function appendFixed(
  width: i32,
  floating: bool,
  values: usize,
  validity: usize,
  nullMarker: i32,
  flip: i32,
  ends: usize,
  rows: i32,
): void {
  if (floating && width === 4) append<f32, i32>(values, 1, validity, nullMarker, flip, ends, rows);
  else if (floating) append<f64, i64>(values, 1, validity, nullMarker, flip, ends, rows);
  else if (width === 1) append<i8, i8>(values, 1, validity, nullMarker, flip, ends, rows);
  else if (width === 2) append<i16, i16>(values, 1, validity, nullMarker, flip, ends, rows);
  else if (width === 4) append<i32, i32>(values, 1, validity, nullMarker, flip, ends, rows);
  else append<i64, i64>(values, width >> 3, validity, nullMarker, flip, ends, rows);
}

function copyEscaped(target: usize, source: usize, length: i32, flip: i32): usize {
  for (let at = 0; at < length; at++) {
    const byte = <i32>load<u8>(source + at);
    if (byte <= ESCAPE) store<u8>(target++, ESCAPE ^ flip);
    store<u8>(target++, (byte + i32(byte <= ESCAPE)) ^ flip);
  }
  return target;
}

/** Writes up to 16 bytes past each key. */
export function appendBytes(
  offsets: usize,
  data: usize,
  needsEscapes: bool,
  validity: usize,
  nullMarker: i32,
  flip: i32,
  ends: usize,
  rows: i32,
): void {
  for (let row = 0; row < rows; row++) {
    let end = inline.always(appendMarker(ends, validity, nullMarker, row));
    if (end === 0) continue;
    const start = offsetAt(offsets, row);
    const length = offsetAt(offsets, row + 1) - start;
    if (needsEscapes || flip !== 0) {
      end = copyEscaped(end, data + start, length, flip);
    } else {
      inline.always(copyShort(end, data + start, length));
      end += length;
    }
    store<u8>(end, flip);
    store<usize>(ends + (row << 2), end + 1);
  }
}

/** Lays the keys end to end, as a column holds them. */
export function packKeys(starts: usize, ends: usize, offsets: usize, data: usize, rows: i32): void {
  let used = 0;
  store<i32>(offsets, 0);
  for (let row = 0; row < rows; row++) {
    const length = offsetAt(ends, row) - offsetAt(starts, row);
    copyShort(data + used, offsetAt(starts, row), length);
    used += length;
    store<i32>(offsets + (row << 2), used, 4);
  }
}
