// Parquet's bloom filter. A hash's high half picks a block of eight words, and its low half one bit in each.

const SALTS = memory.data<u32>([
  0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
]);

function bitOfWord(hash: u64, wordOffset: usize): u32 {
  return 1 << ((<u32>hash * load<u32>(SALTS + wordOffset)) >> 27);
}

export function bloomBlock(hash: u64, blockCount: u32): u32 {
  return <u32>(((hash >> 32) * blockCount) >> 32);
}

export function addToBlock(block: usize, hash: u64): void {
  for (let at: usize = 0; at < 32; at += 4) store<u32>(block + at, load<u32>(block + at) | bitOfWord(hash, at));
}

export function blockMayContain(block: usize, hash: u64): bool {
  for (let at: usize = 0; at < 32; at += 4) if ((load<u32>(block + at) & bitOfWord(hash, at)) === 0) return false;
  return true;
}
