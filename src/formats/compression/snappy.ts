import { compressSync, uncompressSync } from 'snappy';
import { type BlockCodec, checkInflatedSize } from './codec.ts';

// Otherwise the library's output is freed only when the event loop turns, and a synchronous loop piles it up.
const OPTIONS = { copyOutputData: true };
/** The densest element is a copy of 64 bytes, stored in 3. */
const MOST_EXPANSION = 22;

function declaredLength(input: Uint8Array): number {
  let length = 0;
  for (let i = 0; i < Math.min(input.length, 5); i++) {
    length += (input[i] & 0x7f) * 128 ** i;
    if (input[i] < 0x80) break;
  }
  return length;
}

export const snappyCodec: BlockCodec = {
  compress: (input) => compressSync(input, OPTIONS),
  decompress(input, mostBytes) {
    checkInflatedSize(declaredLength(input), Math.min(mostBytes, MOST_EXPANSION * input.length));
    return uncompressSync(input, OPTIONS) as Buffer;
  },
};
