import type { Arena } from '../../batch/arena.ts';
import type { BlockCodec } from '../../compression/codec.ts';
import { loadCodec } from '../../compression/codecs.ts';
import { CHUNK_HEADER_BYTES, COMPRESSIONS } from '../constants.ts';
import type { OrcSettings } from './options.ts';

/** Below this, a call to the codec costs more than it can save. */
const LEAST_COMPRESSED_BYTES = 128;
/** A block of at least twice this size is compressed only if a sample of this size shrinks. */
const SAMPLE_BYTES = 16 << 10;
/** A block that shrinks by less is stored as it is, which also spares every reader the work. */
const LEAST_SAVING = 1 / 32;

/** Turns blocks into the chunks of a stream. */
export class Compressor {
  readonly blockBytes: number;
  readonly #codec: BlockCodec | undefined;
  readonly #level: number | undefined;
  readonly #arena: Arena;

  private constructor(settings: OrcSettings, codec: BlockCodec | undefined, arena: Arena) {
    this.blockBytes = settings.compressionBlockBytes;
    this.#codec = codec;
    this.#level = settings.compressionLevel;
    this.#arena = arena;
  }

  /** The chunks are made in `arena`. */
  static async load(settings: OrcSettings, arena: Arena): Promise<Compressor> {
    const { codec } = COMPRESSIONS[settings.compression];
    return new Compressor(settings, codec && (await loadCodec(codec)), arena);
  }

  get compresses(): boolean {
    return this.#codec !== undefined;
  }

  /** `expectShrink` skips the sample, for a stream whose last block shrank. */
  chunk(block: Uint8Array, expectShrink = false): Uint8Array {
    if (!this.compresses) return this.#arena.copy(block);
    const body = ((expectShrink || this.#isPromising(block)) && this.#shrink(block)) || block;
    const header = (body.length << 1) | Number(body === block);
    const chunk = this.#arena.bytes(CHUNK_HEADER_BYTES + body.length);
    for (let i = 0; i < CHUNK_HEADER_BYTES; i++) chunk[i] = header >>> (8 * i);
    chunk.set(body, CHUNK_HEADER_BYTES);
    return chunk;
  }

  /** The chunks of a whole message. */
  chunks(bytes: Uint8Array): Uint8Array[] {
    const chunks: Uint8Array[] = [];
    for (let at = 0; at < bytes.length; at += this.blockBytes) {
      chunks.push(this.chunk(bytes.subarray(at, at + this.blockBytes)));
    }
    return chunks;
  }

  #isPromising(block: Uint8Array): boolean {
    const middle = block.length >>> 1;
    return middle < SAMPLE_BYTES || this.#shrink(block.subarray(middle, middle + SAMPLE_BYTES)) !== undefined;
  }

  #shrink(block: Uint8Array): Uint8Array | undefined {
    if (block.length < LEAST_COMPRESSED_BYTES) return undefined;
    const compressed = this.#codec?.compress(block, this.#level);
    return compressed && compressed.length < (1 - LEAST_SAVING) * block.length ? compressed : undefined;
  }
}
