// ORC's bloom filter: its two hash functions, and the bits that a hash stands for.

import { offsetAt } from '../shared/byte-strings';

const MURMUR_SEED = 104729;
const CANONICAL_NAN: i64 = 0x7ff8000000000000;

/** Thomas Wang's hash, with the signed shifts of the Java implementation. */
export function hashInteger(value: i64): i64 {
  let key = ~value + (value << 21);
  key = (key ^ (key >> 24)) * 265;
  key = (key ^ (key >> 14)) * 21;
  key ^= key >> 28;
  return key + (key << 31);
}

function scramble(word: u64): u64 {
  return rotl<u64>(word * 0x87c37b91114253d5, 31) * 0x4cf5ad432745937f;
}

/** Hive's 64-bit variant of Murmur3, which has one lane where the original has two. */
export function hashBytes(bytes: usize, length: i32): i64 {
  let hash = <u64>MURMUR_SEED;
  let at = 0;
  for (; at + 8 <= length; at += 8) hash = rotl<u64>(hash ^ scramble(load<u64>(bytes + at)), 27) * 5 + 0x52dce729;
  hash ^= scramble(load<u64>(bytes + at) & (((<u64>1) << (8 * (length - at))) - 1)) ^ length;
  hash = (hash ^ (hash >>> 33)) * 0xff51afd7ed558ccd;
  hash = (hash ^ (hash >>> 33)) * 0xc4ceb9fe1a85ec53;
  return hash ^ (hash >>> 33);
}

/** The bit for hash function `round`, counting from 1. */
export function bloomBit(hash: i64, round: i32, bitCount: u32): u32 {
  const combined = <i32>hash + round * <i32>(hash >>> 32);
  return <u32>(combined ^ (combined >> 31)) % bitCount;
}

function addHash(bitset: usize, bitCount: u32, rounds: i32, hash: i64): void {
  for (let round = 1; round <= rounds; round++) {
    const bit = bloomBit(hash, round, bitCount);
    store<u8>(bitset + (bit >>> 3), <u32>load<u8>(bitset + (bit >>> 3)) | (1 << (bit & 7)));
  }
}

export function addBloomIntegers(bitset: usize, bitCount: u32, rounds: i32, words: usize, count: i32): void {
  for (let i = 0; i < count; i++) addHash(bitset, bitCount, rounds, hashInteger(load<i64>(words + ((<usize>i) << 3))));
}

export function hashDouble(value: f64): i64 {
  // biome-ignore lint/suspicious/noGlobalIsNan: it is a built-in instruction here.
  return hashInteger(isNaN(value) ? CANONICAL_NAN : reinterpret<i64>(value));
}

export function addBloomFloats(bitset: usize, bitCount: u32, rounds: i32, values: usize, width: i32, count: i32): void {
  for (let at = values, end = values + count * width; at < end; at += width) {
    const value = width === 8 ? load<f64>(at) : <f64>load<f32>(at);
    addHash(bitset, bitCount, rounds, hashDouble(value));
    // The two zeros are equal in SQL, and other readers ask for only one.
    if (value === 0) addHash(bitset, bitCount, rounds, hashDouble(-value));
  }
}

export function addBloomBytes(
  bitset: usize,
  bitCount: u32,
  rounds: i32,
  offsets: usize,
  data: usize,
  count: i32,
): void {
  for (let i = 0; i < count; i++) {
    const start = offsetAt(offsets, i);
    addHash(bitset, bitCount, rounds, hashBytes(data + start, offsetAt(offsets, i + 1) - start));
  }
}

export function addBloomEntries(
  bitset: usize,
  bitCount: u32,
  rounds: i32,
  offsets: usize,
  data: usize,
  codes: usize,
  count: i32,
): void {
  for (let at = codes, end = codes + ((<usize>count) << 3); at < end; at += 8) {
    addBloomBytes(bitset, bitCount, rounds, offsets + (load<u32>(at) << 2), data, 1);
  }
}
