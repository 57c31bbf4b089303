// Hadoop's framing of Snappy and LZ4. A frame is its decompressed length and then blocks until that length is reached.
// A block is its compressed length and its bytes. Lengths are 32 bits, big-endian.

import { asBuffer } from '../batch/column.ts';
import { corrupt } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import { type BlockCodec, checkInflatedSize } from './codec.ts';

const LENGTH_BYTES = 4;
/** Hadoop's readers hold a block in 256 KiB, compressed or not. */
const FRAME_BYTES = 192 << 10;

/** Takes framed bytes in pieces of any size. */
export class FrameDecoder {
  readonly #codec: BlockCodec;
  #pending: Uint8Array[] = [];
  #pendingBytes = 0;
  #neededBytes = LENGTH_BYTES;
  #leftInFrame = 0;

  constructor(codec: BlockCodec) {
    this.#codec = codec;
  }

  /** The blocks that `bytes` completes. */
  *push(bytes: Uint8Array): Generator<Uint8Array> {
    this.#pending.push(bytes);
    this.#pendingBytes += bytes.length;
    if (this.#pendingBytes < this.#neededBytes) return;
    let input = this.#pending.length === 1 ? asBuffer(bytes) : Buffer.concat(this.#pending);
    while (input.length >= this.#measureNext(input)) {
      if (this.#leftInFrame === 0) this.#leftInFrame = input.readUInt32BE();
      else yield this.#inflate(input.subarray(LENGTH_BYTES, this.#neededBytes));
      input = input.subarray(this.#neededBytes);
    }
    this.#pending = input.length > 0 ? [input] : [];
    this.#pendingBytes = input.length;
  }

  end(): void {
    if (this.#pendingBytes > 0 || this.#leftInFrame > 0) throw corrupt('the compressed data ends inside a block');
  }

  #measureNext(input: Buffer): number {
    const isBlock = this.#leftInFrame > 0 && input.length >= LENGTH_BYTES;
    this.#neededBytes = LENGTH_BYTES + (isBlock ? input.readUInt32BE() : 0);
    checkLimit('blockBytes', this.#neededBytes);
    return this.#neededBytes;
  }

  #inflate(block: Uint8Array): Uint8Array {
    const inflated = Buffer.from(this.#codec.decompress(block, this.#leftInFrame));
    this.#leftInFrame -= inflated.length;
    return inflated;
  }
}

function frame(codec: BlockCodec, input: Uint8Array): Buffer {
  const block = codec.compress(input);
  const framed = Buffer.allocUnsafe(2 * LENGTH_BYTES + block.length);
  framed.writeUInt32BE(input.length);
  framed.writeUInt32BE(block.length, LENGTH_BYTES);
  framed.set(block, 2 * LENGTH_BYTES);
  return framed;
}

export function withHadoopFrames(codec: BlockCodec): BlockCodec {
  return {
    compress(input) {
      const frames = [];
      for (let at = 0; at < input.length; at += FRAME_BYTES)
        frames.push(frame(codec, input.subarray(at, at + FRAME_BYTES)));
      return frames.length > 0 ? Buffer.concat(frames) : new Uint8Array(LENGTH_BYTES);
    },
    decompress(input, mostBytes) {
      const decoder = new FrameDecoder(codec);
      const blocks = [];
      let byteLength = 0;
      for (const block of decoder.push(input)) {
        blocks.push(block);
        byteLength += block.length;
        checkInflatedSize(byteLength, mostBytes);
      }
      decoder.end();
      return blocks.length === 1 ? blocks[0] : Buffer.concat(blocks);
    },
  };
}
