import { compressFrameSync, compressSync, decompressFrameSync, uncompressSync } from 'lz4-napi';
import { asBuffer } from '../batch/column.ts';
import { type BlockCodec, checkInflatedSize } from './codec.ts';

/** The library puts the length before each block, which the formats do not store. */
const PREFIX_BYTES = 4;
const MIN_MATCH = 4;

/** Adds up a block's sequences, so that no more is allocated than it fills. */
function inflatedLength(block: Uint8Array): number {
  let total = 0;
  let at = 0;
  const extended = (nibble: number): number => {
    let length = nibble;
    for (let more = nibble === 15; more && at < block.length; more = block[at++] === 255) length += block[at];
    return length;
  };
  while (at < block.length) {
    const token = block[at++];
    const literals = extended(token >>> 4);
    at += literals + 2;
    total += at > block.length ? literals : literals + extended(token & 15) + MIN_MATCH;
  }
  return total;
}

export const lz4Codec: BlockCodec = {
  compress: (input) => compressSync(asBuffer(input)).subarray(PREFIX_BYTES),
  decompress(input, mostBytes) {
    const length = inflatedLength(input);
    checkInflatedSize(length, mostBytes);
    const prefixed = Buffer.allocUnsafe(PREFIX_BYTES + input.length);
    prefixed.writeUInt32LE(length);
    prefixed.set(input, PREFIX_BYTES);
    return uncompressSync(prefixed);
  },
};

export const lz4FrameCodec: BlockCodec = {
  compress: (input) => compressFrameSync(asBuffer(input)),
  decompress(input, mostBytes) {
    // The library takes no limit, but LZ4 cannot expand its input more than 255 times.
    const output = decompressFrameSync(asBuffer(input));
    checkInflatedSize(output.length, mostBytes);
    return output;
  },
};
