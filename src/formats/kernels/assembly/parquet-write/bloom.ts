import { addToBlock, bloomBlock } from '../shared/split-block-bloom';
import { xxHash64 } from '../shared/xxhash64';

/** Hashes the values of a PLAIN page. A `width` of 0 stands for byte arrays, which each follow their length. */
export function hashValues(source: usize, count: i32, width: u32, hashes: usize): void {
  let at = source;
  for (let i = 0; i < count; i++) {
    const byteLength = width === 0 ? load<u32>(at) : width;
    if (width === 0) at += 4;
    store<u64>(hashes + 8 * i, xxHash64(at, byteLength));
    at += byteLength;
  }
}

export function addHashes(hashes: usize, count: i32, blocks: usize, blockCount: u32): void {
  for (let i = 0; i < count; i++) {
    const hash = load<u64>(hashes + 8 * i);
    addToBlock(blocks + 32 * bloomBlock(hash, blockCount), hash);
  }
}
