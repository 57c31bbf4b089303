import { bitmapBytes } from '../../batch/bitmap.ts';
import { heap } from '../../kernels/heap.ts';
import { orcKernels } from '../../kernels/orc-read.ts';
import type { Scratch } from '../../kernels/scratch.ts';
import { checkLimit } from '../../limits.ts';
import type { ByteStream } from './byte-stream.ts';

const MOST_RUN_VALUES = 512;
/** Past this, room grows only as values come, so that a damaged count allocates little. */
const MOST_TRUSTED_VALUES = 1 << 20;

/** One of the kernels' decoders. */
export type Decoder = (from: number, end: number, wanted: number, out: number) => number;

/** Values of one width from a stream. Runs are decoded whole, and what a read leaves over waits for the next. */
export class RunReader {
  readonly stream: ByteStream;
  readonly #decode: Decoder;
  readonly #width: number;
  #valuesToSkip: number;
  #leftovers = 0;
  #leftoverCount = 0;

  constructor(stream: ByteStream, decode: Decoder, width: number, valuesToSkip: number) {
    this.stream = stream;
    this.#decode = decode;
    this.#width = width;
    this.#valuesToSkip = valuesToSkip;
  }

  /** The address of the next `count` values. With `repeatLast`, the next read starts with the last of them. */
  read(count: number, scratch: Scratch, repeatLast = false): number {
    if (count === 0) return scratch.allocate(0);
    if (this.#valuesToSkip > 0) {
      const skipped = this.#valuesToSkip;
      this.#valuesToSkip = 0;
      scratch.freeOne(this.read(skipped, scratch));
    }
    const width = this.#width;
    let room = Math.min(count, MOST_TRUSTED_VALUES);
    let out = scratch.allocate((room + MOST_RUN_VALUES) * width);
    heap.u8.copyWithin(out, this.#leftovers, this.#leftovers + this.#leftoverCount * width);
    let filled = this.#fill(out, this.#leftoverCount, room);
    while (filled < count) {
      room = Math.min(count, 2 * room);
      checkLimit('columnBytes', room * width);
      out = scratch.resize(out, (room + MOST_RUN_VALUES) * width, filled * width);
      filled = this.#fill(out, filled, room);
    }
    const used = repeatLast ? count - 1 : count;
    this.#keepLeftovers(out + used * width, filled - used);
    return out;
  }

  #fill(out: number, from: number, wanted: number): number {
    const { stream } = this;
    let filled = from;
    while (filled < wanted) {
      const decoded = this.#decode(stream.at, stream.end, wanted - filled, out + filled * this.#width);
      if (decoded < 0) throw stream.damaged('holds a value that is not validly encoded');
      stream.at = orcKernels().stoppedAt();
      filled += decoded;
      if (filled < wanted) stream.refill();
    }
    return filled;
  }

  #keepLeftovers(address: number, count: number): void {
    this.#leftoverCount = count;
    if (count === 0) return;
    this.#leftovers ||= this.stream.scratch.allocate(MOST_RUN_VALUES * this.#width);
    heap.u8.copyWithin(this.#leftovers, address, address + count * this.#width);
  }
}

/** A boolean stream, read as bitmaps. */
export class BitReader {
  readonly #bytes: RunReader;
  /** The bits of the next byte that are already used. */
  #usedBits: number;

  constructor(bytes: RunReader, bitsToSkip: number) {
    if (bitsToSkip > 8) throw bytes.stream.damaged('has a row index that is damaged');
    this.#bytes = bytes;
    this.#usedBits = bitsToSkip;
  }

  read(count: number, scratch: Scratch): number {
    if (count === 0) return scratch.allocate(0);
    const end = this.#usedBits + count;
    const bitmap = this.#bytes.read(bitmapBytes(end), scratch, end % 8 !== 0);
    orcKernels().toBitmap(bitmap, this.#usedBits, count);
    this.#usedBits = end % 8;
    return bitmap;
  }
}
