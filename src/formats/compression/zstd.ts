import { Decoder, Encoder } from '@toondepauw/node-zstd';
import { asBuffer } from '../batch/column.ts';
import { checkLimit } from '../limits.ts';
import { type BlockCodec, checkInflatedSize } from './codec.ts';

const DEFAULT_LEVEL = 3;
const MAGIC = 0xfd2fb528;
const MOST_BLOCK_BYTES = 128 << 10;
const RLE_BLOCK = 1;
const COMPRESSED_BLOCK = 2;

const decoder = new Decoder();

function frameHeaderBytes(descriptor: number): number {
  const singleSegment = (descriptor >>> 5) & 1;
  const dictionaryIdBytes = [0, 1, 2, 4][descriptor & 3];
  const contentSizeBytes = [singleSegment, 2, 4, 8][descriptor >>> 6];
  return 5 + (1 - singleSegment) + dictionaryIdBytes + contentSizeBytes;
}

/** The library takes no limit, so the block headers (RFC 8878, section 3.1) bound the output beforehand. */
function mostInflatedBytes(input: Buffer): number {
  let most = 0;
  for (let at = 0; at < input.length; ) {
    if (input.readUInt32LE(at) !== MAGIC) {
      // A skippable frame, or damage that the library will report.
      at += 8 + input.readUInt32LE(at + 4);
      continue;
    }
    const descriptor = input[at + 4];
    at += frameHeaderBytes(descriptor);
    for (let isLast = false; !isLast; ) {
      const header = input.readUIntLE(at, 3);
      const type = (header >>> 1) & 3;
      isLast = (header & 1) === 1;
      most += type === COMPRESSED_BLOCK ? MOST_BLOCK_BYTES : header >>> 3;
      at += 3 + (type === RLE_BLOCK ? 1 : header >>> 3);
    }
    if (descriptor & 4) at += 4;
  }
  return most;
}

/** Writes the frame's content size, which the library leaves out and one-shot decoders size their output by. */
function withContentSize(frame: Buffer, byteLength: number): Buffer {
  const headerBytes = frameHeaderBytes(frame[4]);
  if (frame[4] >>> 5 !== 0) return frame;
  const size = Buffer.alloc(4);
  size.writeUInt32LE(byteLength);
  const sized = Buffer.concat([frame.subarray(0, headerBytes), size, frame.subarray(headerBytes)]);
  sized[4] |= 2 << 6;
  return sized;
}

export const zstdCodec: BlockCodec = {
  compress: (input, level = DEFAULT_LEVEL) =>
    withContentSize(new Encoder(level).encodeSync(asBuffer(input)), input.length),
  decompress(input, mostBytes) {
    checkLimit('blockBytes', mostInflatedBytes(asBuffer(input)) - MOST_BLOCK_BYTES);
    const output = decoder.decodeSync(asBuffer(input));
    checkInflatedSize(output.length, mostBytes);
    return output;
  },
};
