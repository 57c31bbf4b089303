// Reading a file from front to back, in the formats that divide themselves with sync markers.

import { Arena } from '../batch/arena.ts';
import { asBuffer } from '../batch/column.ts';
import { corrupt } from '../errors.ts';
import type { Part } from '../files/format.ts';
import { checkLimit } from '../limits.ts';
import type { InputFile } from '../storage/storage.ts';
import { ByteReader } from './byte-reader.ts';

export const SYNC_BYTES = 16;
/** The most that a variable-length integer takes. */
export const NUMBER_BYTES = 10;

const FIRST_WINDOW_BYTES = 16 << 10;
const WINDOW_BYTES = 2 << 20;
const SPLIT_BYTES = 8 << 20;

/** A part owns what follows each sync marker that begins inside it. The first also owns what precedes them all. */
export interface SyncedPart extends Part {
  readonly start: number;
  readonly end: number;
}

export function syncedParts(start: number, end: number, splitBytes = SPLIT_BYTES): SyncedPart[] {
  const count = Math.ceil((end - start) / splitBytes);
  const edge = (index: number): number => start + Math.floor(((end - start) * index) / count);
  return Array.from({ length: count }, (_, i) => ({ start: edge(i), end: edge(i + 1), bytes: edge(i + 1) - edge(i) }));
}

/** A window that moves through a file. Moving it recycles the bytes that it showed before. */
export class FileCursor {
  readonly #file: InputFile;
  readonly #arena = new Arena();
  #windowStart: number;
  #windowBytes = FIRST_WINDOW_BYTES;
  reader: ByteReader = new ByteReader(new Uint8Array());

  constructor(file: InputFile, position: number) {
    this.#file = file;
    this.#windowStart = position;
  }

  get position(): number {
    return this.#windowStart + this.reader.at;
  }

  get atEnd(): boolean {
    return this.position >= this.#file.size;
  }

  has(length: number): boolean {
    return this.reader.end - this.reader.at >= length;
  }

  /** Brings the next `length` bytes into `reader`, or as many as the file has. */
  async fill(length: number): Promise<ByteReader> {
    const { position } = this;
    const left = this.#file.size - position;
    if (this.has(Math.min(length, left))) return this.reader;
    this.#arena.release();
    const bytes = await this.#file.read(position, Math.min(left, Math.max(length, this.#windowBytes)), this.#arena);
    this.#windowBytes = WINDOW_BYTES;
    this.#windowStart = position;
    this.reader = new ByteReader(bytes);
    return this.reader;
  }

  /** Like `fill`, but the file must have them all. */
  need(length: number): Promise<ByteReader> {
    this.#checkLeft(length);
    checkLimit('blockBytes', length);
    return this.fill(length);
  }

  async take(length: number): Promise<Uint8Array> {
    return (await this.need(length)).take(length);
  }

  skip(length: number): void {
    this.#checkLeft(length);
    if (this.has(length)) {
      this.reader.pass(length);
    } else {
      this.#windowStart = this.position + length;
      this.reader = new ByteReader(new Uint8Array());
    }
  }

  async expectSync(sync: Uint8Array): Promise<void> {
    const { position } = this;
    if (Buffer.compare(await this.take(sync.length), sync) !== 0)
      throw corrupt(`the sync marker at offset ${position} is damaged`);
  }

  /** Moves to the next `marker`, if one begins before `end`. */
  async seek(marker: Uint8Array, end: number): Promise<boolean> {
    while (this.position < end) {
      const { bytes, at } = await this.fill(2 * marker.length);
      const found = asBuffer(bytes).indexOf(marker, at);
      if (found >= 0) {
        this.skip(found - at);
        return this.position < end;
      }
      if (!this.has(2 * marker.length)) break;
      this.skip(bytes.length - at - marker.length + 1);
    }
    return false;
  }

  close(): void {
    this.#arena.release();
  }

  #checkLeft(length: number): void {
    if (!(length >= 0 && length <= this.#file.size - this.position)) {
      throw corrupt(`${length} bytes are due at offset ${this.position}, so it is cut short or damaged`);
    }
  }
}
