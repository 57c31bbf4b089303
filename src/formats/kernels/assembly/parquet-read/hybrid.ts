// Parquet's hybrid of run lengths and bit packing, which holds levels, booleans and dictionary codes.

import { unpack } from './unpack';

const DAMAGED = -1;
/** Values are unpacked in pieces that stay in the first cache until they are used. */
const PIECE_VALUES = 1024;
const piece = memory.data(4 * PIECE_VALUES + 64, 16);

@unmanaged
export class Hybrid {
  /** The next byte: of a packed run while it lasts, else of a run's header. */
  at: usize;
  end: usize;
  width: u32;
  bit: u32;
  left: i32;
  isPacked: bool;
  repeated: u32;
}

export function startHybrid(state: Hybrid, source: usize, end: usize, width: u32): void {
  state.at = source;
  state.end = end;
  state.width = width;
  state.left = 0;
}

/** Starts on packed bits that have no header. */
export function startBits(state: Hybrid, source: usize, end: usize): void {
  startHybrid(state, source, end, 1);
  startPackedRun(state, <u32>(end - source));
}

function startPackedRun(state: Hybrid, groups: u32): void {
  let count = (<u64>groups) << 3;
  const bitsLeft = (<u64>(state.end - state.at)) << 3;
  // Some writers leave out the padding of the last group.
  if (count * state.width > bitsLeft) count = bitsLeft / state.width;
  state.left = <i32>min(count, <u64>i32.MAX_VALUE);
  state.isPacked = true;
  state.bit = 0;
}

export function nextRun(state: Hybrid): bool {
  while (state.left === 0) {
    let header: u32 = 0;
    for (let shift: u32 = 0, byte: u32 = 0x80; byte >= 0x80; shift += 7) {
      if (state.at >= state.end || shift > 28) return false;
      byte = load<u8>(state.at++);
      header |= (byte & 0x7f) << shift;
    }
    if (header & 1) {
      startPackedRun(state, header >> 1);
      if (state.left === 0 && header > 1) return false;
    } else {
      const byteLength = (state.width + 7) >> 3;
      state.repeated = <u32>(load<u64>(state.at) & (((<u64>1) << (8 * byteLength)) - 1));
      state.at += byteLength;
      if (state.at > state.end) return false;
      state.left = header >> 1;
      state.isPacked = false;
    }
  }
  return true;
}

export function advance(state: Hybrid, packedValues: i32): void {
  const bits = state.bit + <u32>packedValues * state.width;
  state.at += bits >> 3;
  state.bit = bits & 7;
  state.left -= packedValues;
}

/** Takes up to `most` values of the current run, and unpacks them to `target` if the run is packed. */
function take(state: Hybrid, most: i32, target: usize): i32 {
  if (!state.isPacked) {
    const count = min(most, state.left);
    state.left -= count;
    return count;
  }
  const count = min(min(most, state.left), PIECE_VALUES);
  unpack(state.at, state.bit, state.width, count, target);
  advance(state, count);
  return count;
}

/** Narrows a piece to bytes and counts those equal to `level`. */
function narrowPiece(count: i32, level: u32, target: usize): i32 {
  const wanted = i8x16.splat(<i8>level);
  let matches = 0;
  for (let i = 0; i < count; i += 16) {
    const from = piece + ((<usize>i) << 2);
    const low = i16x8.narrow_i32x4_u(v128.load(from), v128.load(from, 16));
    const high = i16x8.narrow_i32x4_u(v128.load(from, 32), v128.load(from, 48));
    const bytes = i8x16.narrow_i16x8_u(low, high);
    v128.store(target + i, bytes);
    matches += popcnt(i8x16.bitmask(i8x16.eq(bytes, wanted)) & ((1 << min(count - i, 16)) - 1));
  }
  return matches;
}

/** The same as `take` and `narrowPiece`, for packed values of one bit. Gives how many are set. */
function takeBits(state: Hybrid, count: i32, target: usize): i32 {
  const bitOfLane = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128);
  let ones = 0;
  for (let i = 0; i < count; i += 16) {
    const bits = (load<u32>(state.at + (i >> 3)) >> state.bit) & ((1 << min(count - i, 16)) - 1);
    const word = i32x4.splat(bits);
    const bytes = i8x16.shuffle(word, word, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
    v128.store(target + i, i8x16.min_u(v128.and(bytes, bitOfLane), i8x16.splat(1)));
    ones += popcnt(bits);
  }
  advance(state, count);
  return ones;
}

/** Quicker than `memory.fill` for the short runs that lie between nulls. It writes up to 32 bytes too many. */
function fillRun(target: usize, value: u32, count: i32): void {
  const bytes = i8x16.splat(<i8>value);
  for (let i = 0; i < count; i += 32) {
    v128.store(target + i, bytes);
    v128.store(target + i, bytes, 16);
  }
}

/** Reads levels or booleans as bytes. Gives how many equal `level`, or -1 for damage. */
export function readLevels(state: Hybrid, count: i32, level: u32, target: usize): i32 {
  let matches = 0;
  for (let done = 0; done < count; ) {
    if (!nextRun(state)) return DAMAGED;
    let taken = min(count - done, state.left);
    if (!state.isPacked) {
      if (state.repeated > level) return DAMAGED;
      fillRun(target + done, state.repeated, taken);
      matches += select(taken, 0, state.repeated === level);
      state.left -= taken;
    } else if (state.width === 1) {
      matches += takeBits(state, taken, target + done);
    } else {
      taken = take(state, taken, piece);
      matches += narrowPiece(taken, level, target + done);
    }
    done += taken;
  }
  return matches;
}

function allBelow(codes: usize, count: i32, limit: u32): bool {
  let highest = i32x4.splat(0);
  const end = codes + ((<usize>count) << 2);
  // What was unpacked past the end means nothing.
  v128.store(end, highest);
  for (let at = codes; at < end; at += 16) highest = i32x4.max_u(highest, v128.load(at));
  return i32x4.all_true(i32x4.lt_u(highest, i32x4.splat(limit)));
}

/** Reads codes of a dictionary that has `entries` entries. False for damage. */
export function readCodes(state: Hybrid, count: i32, entries: u32, target: usize): bool {
  const mayOverrun = (<u64>1) << state.width > <u64>entries;
  for (let done = 0; done < count; ) {
    if (!nextRun(state)) return false;
    const to = target + ((<usize>done) << 2);
    const taken = take(state, count - done, to);
    if (state.isPacked) {
      if (mayOverrun && !allBelow(to, taken, entries)) return false;
    } else {
      if (state.repeated >= entries) return false;
      const repeated = i32x4.splat(state.repeated);
      for (let i = 0; i < taken; i += 4) v128.store(to + ((<usize>i) << 2), repeated);
    }
    done += taken;
  }
  return true;
}

function gatherPiece<T>(dictionary: usize, count: i32, target: usize): void {
  const end = piece + ((<usize>count) << 2);
  // The loop runs on to a multiple of four.
  v128.store(end, i32x4.splat(0));
  for (let from = piece, to = target; from < end; from += 16, to += 4 * sizeof<T>()) {
    store<T>(to, load<T>(dictionary + load<u32>(from) * sizeof<T>()));
    store<T>(to, load<T>(dictionary + load<u32>(from, 4) * sizeof<T>()), sizeof<T>());
    store<T>(to, load<T>(dictionary + load<u32>(from, 8) * sizeof<T>()), 2 * sizeof<T>());
    store<T>(to, load<T>(dictionary + load<u32>(from, 12) * sizeof<T>()), 3 * sizeof<T>());
  }
}

/** Reads codes and writes the entries, each `width` bytes, that they stand for. False for damage. */
export function readEntries(
  state: Hybrid,
  count: i32,
  dictionary: usize,
  entries: u32,
  width: u32,
  target: usize,
): bool {
  for (let done = 0; done < count; done += PIECE_VALUES) {
    const taken = min(count - done, PIECE_VALUES);
    if (!readCodes(state, taken, entries, piece)) return false;
    const to = target + <usize>done * width;
    if (width === 8) gatherPiece<u64>(dictionary, taken, to);
    else if (width === 4) gatherPiece<u32>(dictionary, taken, to);
    else if (width === 16) gatherPiece<v128>(dictionary, taken, to);
    else if (width === 2) gatherPiece<u16>(dictionary, taken, to);
    else gatherPiece<u8>(dictionary, taken, to);
  }
  return true;
}
