// Version 2 of the integer runs. Sums wrap, so a 32-bit column needs no wider arithmetic.

import { readBits, unpack } from './bit-packing';
import { DAMAGED, readVarint, stop, stoppedAt, unzigzag } from './cursor';
import { fillSequence } from './rle-v1';

const SHORT_REPEAT = 0;
const DIRECT = 1;
const PATCHED_BASE = 2;
/** In place of the address after a run. */
const BAD_RUN: usize = 0;

function widthOf(code: i32): i32 {
  if (code < 24) return code + 1;
  return code < 28 ? 2 * code - 22 : 8 * code - 184;
}

/** The least width with a code of its own that holds so many bits. */
function roundedWidth(bits: i32): i32 {
  if (bits <= 24) return bits;
  return bits <= 32 ? (bits + 1) & ~1 : (bits + 7) & ~7;
}

function packedBytes(count: i32, width: i32): usize {
  return <usize>((count * width + 7) >>> 3);
}

// Each form gives the address after its run. If that is past `end`, the run is incomplete and its output is void.

function shortRepeat<T>(from: usize, header: i32, signed: i32, out: usize): usize {
  const bytes = (header >>> 3) + 1;
  const values = v128.splat<T>(<T>unzigzag(inline.always(readBits(from + 1, 0, 8 * bytes)), signed));
  // Writing the longest run's ten values is quicker than branching on the length.
  v128.store(out, values);
  v128.store(out, values, 16);
  v128.store(out, values, 32);
  if (sizeof<T>() === 8) {
    v128.store(out, values, 48);
    v128.store(out, values, 64);
  }
  return from + 1 + bytes;
}

function direct<T>(from: usize, end: usize, code: i32, length: i32, signed: i32, out: usize): usize {
  const width = widthOf(code);
  const next = from + packedBytes(length, width);
  if (next <= end) unpack<T>(from, width, length, signed, out);
  return next;
}

function addToAll<T>(base: T, length: i32, out: usize): void {
  const bases = v128.splat<T>(base);
  for (const end = out + length * sizeof<T>(); out < end; out += 16)
    v128.store(out, v128.add<T>(v128.load(out), bases));
}

function patchedBase<T>(from: usize, end: usize, code: i32, length: i32, out: usize): usize {
  const width = widthOf(code);
  const baseBits = 8 * ((<i32>load<u8>(from) >>> 5) + 1);
  const patchWidth = widthOf(<i32>load<u8>(from) & 31);
  const gapWidth = (<i32>load<u8>(from, 1) >>> 5) + 1;
  const patchCount = <i32>load<u8>(from, 1) & 31;
  const entryWidth = roundedWidth(gapWidth + patchWidth);
  const values = from + 2 + (baseBits >>> 3);
  const patches = values + packedBytes(length, width);
  const next = patches + packedBytes(patchCount, entryWidth);
  if (next > end) return next;
  if (patchCount > 0 && entryWidth > 64) return BAD_RUN;

  unpack<T>(values, width, length, 0, out);
  for (let i = 0, row = 0; i < patchCount; i++) {
    const entry = readBits(patches, i * entryWidth, entryWidth);
    row += <i32>(entry >>> <u64>patchWidth) & 0xff;
    if (row >= length) return BAD_RUN;
    const patch = entry & (((<u64>1) << (<u64>patchWidth)) - 1);
    const at = out + row * sizeof<T>();
    if (width < 64) store<T>(at, load<T>(at) | <T>(patch << (<u64>width)));
  }
  const magnitude = <i64>readBits(from + 2, 1, baseBits - 1);
  addToAll<T>(<T>(load<i8>(from, 2) < 0 ? -magnitude : magnitude), length, out);
  return next;
}

function delta<T>(from: usize, end: usize, code: i32, length: i32, signed: i32, out: usize): usize {
  const first = unzigzag(inline.always(readVarint(from)), signed);
  const step = unzigzag(inline.always(readVarint(stoppedAt())), 1);
  const deltas = stoppedAt();
  if (code === 0 || length <= 2) {
    inline.always(fillSequence<T>(first, step, length, out));
    return deltas;
  }
  const next = direct<T>(deltas, end, code, length - 2, 0, out + 2 * sizeof<T>());
  const direction = <T>(step < 0 ? -1 : 1);
  let value = <T>(first + step);
  store<T>(out, <T>first);
  store<T>(out + sizeof<T>(), value);
  for (let at = out + 2 * sizeof<T>(), last = out + length * sizeof<T>(); at < last; at += sizeof<T>()) {
    value += direction * load<T>(at);
    store<T>(at, value);
  }
  return next;
}

/** The last run may pass `wanted`. */
export function decodeRunsV2<T>(from: usize, end: usize, wanted: i32, signed: i32, out: usize): i32 {
  let count = 0;
  while (count < wanted && from < end) {
    const header = <i32>load<u8>(from);
    const form = header >>> 6;
    let length: i32;
    let next: usize;
    if (form === SHORT_REPEAT) {
      length = (header & 7) + 3;
      next = inline.always(shortRepeat<T>(from, header, signed, out));
    } else {
      const code = (header >>> 1) & 31;
      length = (((header & 1) << 8) | <i32>load<u8>(from, 1)) + 1;
      if (form === DIRECT) next = inline.always(direct<T>(from + 2, end, code, length, signed, out));
      else if (form === PATCHED_BASE) next = patchedBase<T>(from + 2, end, code, length, out);
      else next = inline.always(delta<T>(from + 2, end, code, length, signed, out));
      if (next === BAD_RUN) return DAMAGED;
    }
    if (next > end) break;
    count += length;
    out += length * sizeof<T>();
    from = next;
  }
  return stop(from, count);
}
