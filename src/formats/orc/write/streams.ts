// The streams of a column. Each ends its runs with every row group, so a reader never seeks into the middle of one.

import { heap } from '../../kernels/heap.ts';
import { orcWriteKernel } from '../../kernels/orc-write.ts';
import { heapBytes, type Scratch } from '../../kernels/scratch.ts';
import type { Compressor } from './compressor.ts';

const MOST_BYTES_PER_INTEGER = 11;

export interface StreamRoom {
  readonly compressor: Compressor;
  /** Lasts until the column is done. */
  readonly scratch: Scratch;
}

/** Plain bytes. A block is compressed as soon as it is full, while it is still in the processor's cache. */
export class ByteStream {
  readonly kind: number;
  readonly chunks: Uint8Array[] = [];
  readonly #room: StreamRoom;
  /** Where each chunk starts, and then where the last one ends. */
  readonly #chunkOffsets = [0];
  readonly #groupOffsets: number[] = [];
  #buffer = 0;
  #capacity = 0;
  #heldBytes = 0;
  #lastShrank = false;

  constructor(kind: number, room: StreamRoom) {
    this.kind = kind;
    this.#room = room;
  }

  /** `fill` writes at most `mostBytes` at the address that it is given, and returns the end. */
  write(mostBytes: number, fill: (out: number) => number): void {
    if (mostBytes === 0) return;
    if (this.#heldBytes + mostBytes > this.#capacity) {
      this.#capacity = 2 * this.#heldBytes + mostBytes;
      this.#buffer = this.#room.scratch.resize(this.#buffer, this.#capacity, this.#heldBytes);
    }
    this.#heldBytes = fill(this.#buffer + this.#heldBytes) - this.#buffer;
    const { blockBytes } = this.#room.compressor;
    let done = 0;
    for (; this.#heldBytes - done >= blockBytes; done += blockBytes) this.#addChunk(done, blockBytes);
    if (done > 0) heap.u8.copyWithin(this.#buffer, this.#buffer + done, this.#buffer + this.#heldBytes);
    this.#heldBytes -= done;
  }

  writeBytes(address: number, byteLength: number): void {
    this.write(byteLength, (out) => {
      heap.u8.copyWithin(out, address, address + byteLength);
      return out + byteLength;
    });
  }

  startGroup(): void {
    this.#groupOffsets.push(this.chunks.length * this.#room.compressor.blockBytes + this.#heldBytes);
  }

  /** What the row index holds for a row group. */
  positions(group: number): number[] {
    const offset = this.#groupOffsets[group];
    const { compresses, blockBytes } = this.#room.compressor;
    return compresses ? [this.#chunkOffsets[Math.floor(offset / blockBytes)], offset % blockBytes] : [offset];
  }

  finish(): void {
    if (this.#heldBytes > 0) this.#addChunk(0, this.#heldBytes);
  }

  #addChunk(start: number, byteLength: number): void {
    const chunk = this.#room.compressor.chunk(heapBytes(this.#buffer + start, byteLength), this.#lastShrank);
    this.#lastShrank = chunk.length < byteLength;
    this.#chunkOffsets.push(this.#chunkOffsets[this.chunks.length] + chunk.length);
    this.chunks.push(chunk);
  }
}

/** Bytes or integers in run length encoding. */
export class RunStream extends ByteStream {
  writeIntegers(words: number, count: number, isSigned: boolean): void {
    this.write(MOST_BYTES_PER_INTEGER * count, (out) => orcWriteKernel().encodeIntegers(out, words, count, isSigned));
  }

  /** One small signed integer, `count` times. */
  writeRepeat(value: number, count: number): void {
    this.write(MOST_BYTES_PER_INTEGER * count, (out) => orcWriteKernel().encodeRepeat(out, value, count));
  }

  writeByteRuns(bytes: number, count: number): void {
    this.write(2 * count, (out) => orcWriteKernel().encodeByteRuns(out, bytes, count));
  }

  override positions(group: number): number[] {
    return [...super.positions(group), 0];
  }
}

/** Booleans, eight to a byte. Those that do not fill a byte wait for the next row group's. */
export class FlagStream extends RunStream {
  readonly #waiting: number;
  #waitingCount = 0;
  readonly #groupBits: number[] = [];

  constructor(kind: number, room: StreamRoom) {
    super(kind, room);
    this.#waiting = room.scratch.allocate(8);
  }

  /** `flags` has a byte for each value. */
  writeFlags(flags: number, count: number, scratch: Scratch): void {
    const total = this.#waitingCount + count;
    const joined = scratch.allocate(total);
    heap.u8.copyWithin(joined, this.#waiting, this.#waiting + this.#waitingCount);
    heap.u8.copyWithin(joined + this.#waitingCount, flags, flags + count);
    this.#waitingCount = total % 8;
    heap.u8.copyWithin(this.#waiting, joined + total - this.#waitingCount, joined + total);
    this.#writePacked(joined, total >>> 3);
  }

  override startGroup(): void {
    super.startGroup();
    this.#groupBits.push(this.#waitingCount);
  }

  override positions(group: number): number[] {
    return [...super.positions(group), this.#groupBits[group]];
  }

  override finish(): void {
    heap.u8.fill(0, this.#waiting + this.#waitingCount, this.#waiting + 8);
    this.#writePacked(this.#waiting, Math.sign(this.#waitingCount));
    super.finish();
  }

  #writePacked(flags: number, byteCount: number): void {
    orcWriteKernel().packFlags(flags, byteCount);
    this.writeByteRuns(flags, byteCount);
  }
}
