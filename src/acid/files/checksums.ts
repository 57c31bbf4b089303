// A file's CRC-32, and its values at the ends of equal blocks, by which any part of the file can be verified alone.

import { crc32 } from '../../formats/binary/crc32.ts';
import type { FileRecord } from '../layout/table.ts';

/** A file up to this size is always fetched whole, so it needs no blocks. */
export const SMALL_FILE_BYTES = 256 << 10;
const LEAST_BLOCK_BYTES = 32 << 10;
/** Past this the blocks double, which bounds a file's record. */
const MOST_BLOCKS = 1024;
const SUM_BYTES = 4;

/** Sums a file from its start. */
export class RunningChecksum {
  size = 0;
  value = 0;
  #blockBytes = LEAST_BLOCK_BYTES;
  #sums: number[] = [];

  add(bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; ) {
      const piece = bytes.subarray(start, start + this.#blockBytes - (this.size % this.#blockBytes));
      this.value = crc32(piece, this.value);
      this.size += piece.length;
      start += piece.length;
      if (this.size % this.#blockBytes === 0) this.#endBlock();
    }
  }

  record(): Pick<FileRecord, 'checksum' | 'blocks'> {
    if (this.size <= SMALL_FILE_BYTES) return { checksum: this.value };
    const sums = Buffer.alloc(SUM_BYTES * this.#sums.length);
    for (const [block, sum] of this.#sums.entries()) sums.writeUInt32LE(sum, SUM_BYTES * block);
    return { checksum: this.value, blocks: { bytes: this.#blockBytes, sums: sums.toString('base64') } };
  }

  #endBlock(): void {
    if (this.#sums.push(this.value) < MOST_BLOCKS) return;
    this.#sums = this.#sums.filter((_, block) => block % 2 === 1);
    this.#blockBytes *= 2;
  }
}

/** Verifies the parts of one file. */
export class BlockChecksums {
  readonly #blockBytes: number;
  readonly #sums: Buffer;
  readonly #file: FileRecord;

  constructor(file: FileRecord, { bytes, sums }: NonNullable<FileRecord['blocks']>) {
    this.#blockBytes = bytes;
    this.#sums = Buffer.from(sums, 'base64');
    this.#file = file;
  }

  /** The whole blocks that hold a range. */
  around(offset: number, length: number): [start: number, end: number] {
    const end = Math.ceil((offset + length) / this.#blockBytes) * this.#blockBytes;
    return [offset - (offset % this.#blockBytes), Math.min(end, this.#file.size)];
  }

  /** Whether these are the file's bytes from `start`, in a range that `around` gave. */
  match(start: number, bytes: Uint8Array): boolean {
    return crc32(bytes, this.#sumBefore(start)) === this.#sumBefore(start + bytes.length);
  }

  #sumBefore(offset: number): number | undefined {
    if (offset === this.#file.size) return this.#file.checksum;
    return offset === 0 ? 0 : this.#sums.readUInt32LE(SUM_BYTES * (offset / this.#blockBytes - 1));
  }
}
