// The four forms of a run in integer run length encoding, version 2. Values are 64-bit words.

import { writeVarint } from '../shared/write-varint';
import { bitsOf, packBits, storedWidth, widthCode, writeBigEndian, zigzag } from './bit-packing';

export const MOST_RUN_VALUES = 512;
export const LEAST_REPEAT = 3;
const MOST_SHORT_REPEAT = 10;
const MOST_GAP = 255;
/** The list holds 31 entries, of which long gaps may take two. */
export const MOST_PATCHES = 29;

const DIRECT = 0x40;
const PATCHED_BASE = 0x80;
const DELTA = 0xc0;

const WORDS = memory.data(8 * MOST_RUN_VALUES + 64, 16);
const PATCHES = memory.data(8 * 32 + 64, 16);

export function valueAt(values: usize, index: i32): i64 {
  return load<i64>(values + ((<usize>index) << 3));
}

export function storedForm(value: i64, isSigned: bool): u64 {
  return isSigned ? zigzag(value) : value;
}

function writeHeader(out: usize, form: i32, code: i32, count: i32): usize {
  store<u8>(out, form | (code << 1) | ((count - 1) >>> 8));
  store<u8>(out, count - 1, 1);
  return out + 2;
}

export function writeDirect(out: usize, values: usize, count: i32, width: i32, isSigned: bool): usize {
  if (isSigned) {
    for (let at: usize = 0, end = (<usize>count) << 3; at < end; at += 16) {
      const pair = v128.load(values + at);
      v128.store(WORDS + at, v128.xor(i64x2.add(pair, pair), i64x2.lt_s(pair, i64x2.splat(0))));
    }
  } else {
    memory.copy(WORDS, values, (<usize>count) << 3);
  }
  return packBits(writeHeader(out, DIRECT, widthCode(width), count), WORDS, count, width);
}

/** Values that each exceed the one before by `step`. */
export function writeSequence(out: usize, first: i64, step: i64, count: i32, isSigned: bool): usize {
  const stored = storedForm(first, isSigned);
  if (step === 0 && count >= LEAST_REPEAT && count <= MOST_SHORT_REPEAT) {
    const byteLength = (bitsOf(stored | 1) + 7) >>> 3;
    store<u8>(out, ((byteLength - 1) << 3) | (count - LEAST_REPEAT));
    return writeBigEndian(out + 1, stored, byteLength);
  }
  return writeVarint(writeVarint(writeHeader(out, DELTA, 0, count), stored), zigzag(step));
}

/** Values that only rise or only fall, the first two being different. */
export function writeDelta(out: usize, values: usize, count: i32, width: i32, isSigned: bool): usize {
  const first = valueAt(values, 0);
  for (let at: usize = 0, end = (<usize>(count - 2)) << 3; at < end; at += 16) {
    v128.store(WORDS + at, i64x2.abs(i64x2.sub(v128.load(values + at, 16), v128.load(values + at, 8))));
  }
  const base = writeHeader(out, DELTA, widthCode(width), count);
  const deltas = writeVarint(writeVarint(base, storedForm(first, isSigned)), zigzag(valueAt(values, 1) - first));
  return packBits(deltas, WORDS, count - 2, width);
}

/** Moves the bits above `width` from WORDS to a list of gaps and patches, and gives its length. */
function listPatches(count: i32, width: i32, patchWidth: i32): i32 {
  let entries = 0;
  let previous = 0;
  for (let i = 0; i < count; i++) {
    const word = <u64>valueAt(WORDS, i);
    if (word >>> width === 0) continue;
    let gap = i - previous;
    for (; gap > MOST_GAP; gap -= MOST_GAP) store<u64>(PATCHES + (entries++ << 3), (<u64>MOST_GAP) << patchWidth);
    store<u64>(PATCHES + (entries++ << 3), ((<u64>gap) << patchWidth) | (word >>> width));
    store<u64>(WORDS + (i << 3), word & (((<u64>1) << width) - 1));
    previous = i;
  }
  return entries;
}

/** Values less `base` in `width` bits, with patches for the few that need up to `fullBits`. */
export function writePatchedBase(out: usize, values: usize, count: i32, base: i64, width: i32, fullBits: i32): usize {
  const bases = i64x2.splat(base);
  for (let at: usize = 0, end = (<usize>count) << 3; at < end; at += 16) {
    v128.store(WORDS + at, i64x2.sub(v128.load(values + at), bases));
  }
  const patchWidth = storedWidth(fullBits - width);
  // Readers refuse an empty list, so values that all fit get one patch that changes nothing.
  store<u64>(PATCHES, 0);
  const entries = fullBits > width ? listPatches(count, width, patchWidth) : 1;
  let anyBits: u64 = 0;
  for (let i = 0; i < entries; i++) anyBits |= valueAt(PATCHES, i);
  const gapWidth = bitsOf((anyBits >>> patchWidth) | 1);

  const magnitude = <u64>abs(base);
  const baseBytes = (bitsOf(magnitude) >>> 3) + 1;
  const sign = (<u64>(base < 0)) << (8 * baseBytes - 1);
  writeHeader(out, PATCHED_BASE, widthCode(width), count);
  store<u8>(out, ((baseBytes - 1) << 5) | widthCode(patchWidth), 2);
  store<u8>(out, ((gapWidth - 1) << 5) | entries, 3);
  const patches = packBits(writeBigEndian(out + 4, magnitude | sign, baseBytes), WORDS, count, width);
  return packBits(patches, PATCHES, entries, storedWidth(gapWidth + patchWidth));
}
