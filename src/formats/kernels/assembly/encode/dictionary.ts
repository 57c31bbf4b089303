// A hash table of byte strings that numbers them in the order first seen. The caller makes room beforehand.

import { compareBytes, copyShort, offsetAt } from '../shared/byte-strings';

/** Mirrored by `STATE` in encode/dictionary.ts. A slot is a 32-bit hash, then the entry's code plus one. */
@unmanaged
class Dictionary {
  count: i32;
  offsets: usize;
  data: usize;
  slots: usize;
  slotBits: i32;
  seed: i32;
}

/** Up to this many bytes are hashed and compared with no branch on the length. */
const HEAD_BYTES = 32;
const HEAD_MASKS = memory.data<i64>([-1, -1, -1, -1, 0, 0, 0, 0], 16);

/** A line of the cache holds a value's head, its length and its code. Most dictionaries are small enough for it. */
const CACHE_LINE_BYTES = 64;
const CACHE_BITS = 10;
const CACHE = memory.data(CACHE_LINE_BYTES << CACHE_BITS, 16);
const MOST_CACHED_ENTRIES = 128;

function mix(hash: u64, low: v128, high: v128): u64 {
  const a = (<u64>i64x2.extract_lane(low, 0) ^ hash) * 0x9e3779b97f4a7c15;
  const b = (<u64>i64x2.extract_lane(low, 1) ^ hash) * 0xc2b2ae3d27d4eb4f;
  const c = (<u64>i64x2.extract_lane(high, 0) ^ hash) * 0x165667b19e3779f9;
  const d = (<u64>i64x2.extract_lane(high, 1) ^ hash) * 0xd6e8feb86659fd93;
  return (rotl<u64>(a, 32) + rotl<u64>(b, 19)) ^ (rotl<u64>(c, 43) + rotl<u64>(d, 11));
}

function mixTail(headHash: u64, value: usize, length: i32): u64 {
  let hash = headHash;
  for (let at = HEAD_BYTES; at < length; at += HEAD_BYTES) {
    const piece = value + min(at, length - HEAD_BYTES);
    hash = inline.always(mix(hash, v128.load(piece), v128.load(piece, 16)));
  }
  return hash;
}

function firstSlot(dictionary: Dictionary, hash: u32): usize {
  return dictionary.slots + ((hash >>> (32 - dictionary.slotBits)) << 3);
}

function nextSlot(dictionary: Dictionary, slot: usize): usize {
  return dictionary.slots + ((slot + 8 - dictionary.slots) & ((8 << dictionary.slotBits) - 1));
}

function insert(dictionary: Dictionary, slot: usize, hash: u32, value: usize, length: i32): i32 {
  const code = dictionary.count++;
  const start = offsetAt(dictionary.offsets, code);
  copyShort(dictionary.data + start, value, length);
  store<i32>(dictionary.offsets + ((<usize>code) << 2), start + length, 4);
  store<u32>(slot, hash);
  store<i32>(slot, code + 1, 4);
  return code;
}

function codeOf(dictionary: Dictionary, value: usize, length: i32): i32 {
  const masks = HEAD_MASKS + HEAD_BYTES - min(length, HEAD_BYTES);
  const lowMask = v128.load(masks);
  const highMask = v128.load(masks, 16);
  const low = v128.and(v128.load(value), lowMask);
  const high = v128.and(v128.load(value, 16), highMask);
  const seed = <u64>dictionary.seed;
  let mixed = inline.always(mix(seed, low, high)) + <u64>length;
  if (length > HEAD_BYTES) mixed = mixTail(mixed, value, length);
  const hash = <u32>((mixed * 0xff51afd7ed558ccd) >>> 32);

  let slot = firstSlot(dictionary, hash);
  for (; load<i32>(slot, 4) !== 0; slot = nextSlot(dictionary, slot)) {
    if (load<u32>(slot) !== hash) continue;
    const code = load<i32>(slot, 4) - 1;
    const start = offsetAt(dictionary.offsets, code);
    if (offsetAt(dictionary.offsets, code + 1) - start !== length) continue;
    const entry = dictionary.data + start;
    const lowDifference = v128.xor(low, v128.and(v128.load(entry), lowMask));
    const highDifference = v128.xor(high, v128.and(v128.load(entry, 16), highMask));
    if (v128.any_true(v128.or(lowDifference, highDifference))) continue;
    if (length <= HEAD_BYTES || compareBytes(value, length, entry, length) === 0) return code;
  }
  return insert(dictionary, slot, hash, value, length);
}

/** The same as `addStrings`, through a cache that finds a short value with far less work. */
function addThroughCache(dictionary: Dictionary, offsets: usize, data: usize, count: i32, codes: usize): void {
  memory.fill(CACHE, 0xff, CACHE_LINE_BYTES << CACHE_BITS);
  for (let at = offsets, target = codes, end = offsets + ((<usize>count) << 2); at < end; at += 4, target += 4) {
    const value = data + load<i32>(at);
    const length = load<i32>(at, 4) - load<i32>(at);
    const masks = HEAD_MASKS + HEAD_BYTES - min(length, HEAD_BYTES);
    const low = v128.and(v128.load(value), v128.load(masks));
    const high = v128.and(v128.load(value, 16), v128.load(masks, 16));
    const folded = i64x2.add(low, high);
    const hash = <u64>(i64x2.extract_lane(folded, 0) + 31 * i64x2.extract_lane(folded, 1)) * 0x9e3779b97f4a7c15;
    const line = CACHE + <usize>(hash >>> (64 - CACHE_BITS)) * CACHE_LINE_BYTES;
    const differs = v128.any_true(v128.or(v128.xor(low, v128.load(line)), v128.xor(high, v128.load(line, 16))));
    if (differs || load<i32>(line, 32) !== length) {
      v128.store(line, low);
      v128.store(line, high, 16);
      store<i32>(line, length <= HEAD_BYTES ? length : -1, 32);
      store<i32>(line, codeOf(dictionary, value, length), 36);
    }
    store<i32>(target, load<i32>(line, 36));
  }
}

/** Stores the code of each string. */
export function addStrings(dictionary: Dictionary, offsets: usize, data: usize, count: i32, codes: usize): void {
  if (dictionary.count <= MOST_CACHED_ENTRIES && count >= 1 << CACHE_BITS) {
    addThroughCache(dictionary, offsets, data, count, codes);
    return;
  }
  for (let i = 0; i < count; i++) {
    const start = offsetAt(offsets, i);
    const length = offsetAt(offsets, i + 1) - start;
    store<i32>(codes + ((<usize>i) << 2), inline.always(codeOf(dictionary, data + start, length)));
  }
}

/** Replaces the codes of another dictionary with this one's. `known` holds each plus one, or 0 until it is met. */
export function addCodes(
  dictionary: Dictionary,
  offsets: usize,
  data: usize,
  known: usize,
  count: i32,
  codes: usize,
): void {
  for (let at = codes, end = codes + ((<usize>count) << 2); at < end; at += 4) {
    const theirs = load<i32>(at);
    let ours = offsetAt(known, theirs) - 1;
    if (ours < 0) {
      const start = offsetAt(offsets, theirs);
      ours = codeOf(dictionary, data + start, offsetAt(offsets, theirs + 1) - start);
      store<i32>(known + ((<usize>theirs) << 2), ours + 1);
    }
    store<i32>(at, ours);
  }
}

/** Fills the dictionary's new, empty slots from its old ones. */
export function moveSlots(dictionary: Dictionary, oldSlots: usize, oldCount: i32): void {
  for (let old = oldSlots, end = oldSlots + ((<usize>oldCount) << 3); old < end; old += 8) {
    if (load<i32>(old, 4) === 0) continue;
    let slot = firstSlot(dictionary, load<u32>(old));
    while (load<i32>(slot, 4) !== 0) slot = nextSlot(dictionary, slot);
    store<u64>(slot, load<u64>(old));
  }
}
