import { Arena } from '../batch/arena.ts';
import { checkLimit, LIMITS } from '../limits.ts';
import { sliceRecords } from '../serde/records.ts';
import type { DecodedRecords, RecordDecoder } from '../serde/serde.ts';
import type { ByteSource } from './byte-source.ts';
import type { Framing } from './framing.ts';
import { BYTE_ORDER_MARK } from './options.ts';

const FIRST_BLOCK_BYTES = 256 << 10;
const LEAST_BLOCK_BYTES = 4 << 10;
const MOST_BLOCK_BYTES = 2 << 20;
/** The longest line, and a CRLF. */
const MOST_PEEK_BYTES = LIMITS.lineBytes.most + 2;
/** The share of a batch's most rows to aim for, which leaves room for records that turn out shorter. */
const BLOCK_FILL = 0.9;

/** The rows of one batch. */
export interface DecodedBlock extends DecodedRecords {
  readonly arena: Arena;
  /** Where a record starts in the text. It works only until the next block is asked for. */
  positionOf(record: number): number;
}

/** Reads text in blocks of whole records. */
export class RecordReader {
  readonly #source: ByteSource;
  readonly #framing: Framing;
  #position: number;

  /** `position` is where in the text the source starts. */
  constructor(source: ByteSource, framing: Framing, position = 0) {
    this.#source = source;
    this.#framing = framing;
    this.#position = position;
  }

  get position(): number {
    return this.#position;
  }

  async skipByteOrderMark(): Promise<void> {
    const head = await this.#source.peek(BYTE_ORDER_MARK.length, new Arena());
    if (BYTE_ORDER_MARK.equals(head)) this.#skip(head.length);
  }

  /** Moves on to a position, if that lies ahead. */
  async skipTo(position: number): Promise<void> {
    while (this.#position < position) {
      const { length } = await this.#source.peek(Math.min(position - this.#position, MOST_BLOCK_BYTES), new Arena());
      if (length === 0) return;
      this.#skip(length);
    }
  }

  /** Moves on by whole records to a position or a little past it, without telling one record from the next. */
  async skipBlocks(position: number): Promise<void> {
    const arena = new Arena();
    while (this.#position < position) {
      const { length } = await this.peek(Math.min(position - this.#position, FIRST_BLOCK_BYTES), 0, arena);
      arena.release();
      if (length === 0) return;
      this.#skip(length);
    }
  }

  /** Gives the number of records that there were to skip. It stops at one that starts at `endPosition` or later. */
  async skipRecords(mostRecords: number, endPosition = Number.POSITIVE_INFINITY): Promise<number> {
    const arena = new Arena();
    let skipped = 0;
    for (let length = LEAST_BLOCK_BYTES; skipped < mostRecords && this.#position < endPosition; length *= 2) {
      const block = await this.peek(Math.min(length, MOST_BLOCK_BYTES), 0, arena);
      if (block.length === 0) break;
      const { starts } = this.#framing.split(block, arena);
      const before = starts.findLastIndex((start) => this.#position + start < endPosition) + 1;
      const count = Math.min(before, mostRecords - skipped);
      this.#skip(starts[count] ?? block.length);
      skipped += count;
      arena.release();
    }
    return skipped;
  }

  /** The next records, which fill about `wantedBytes` unless one is longer. Empty once only the footer is left. */
  async peek(wantedBytes: number, footerRecords: number, arena: Arena): Promise<Uint8Array> {
    const framing = this.#framing;
    for (let length = Math.min(wantedBytes, MOST_PEEK_BYTES); ; length = Math.min(2 * length, MOST_PEEK_BYTES)) {
      const bytes = await this.#source.peek(length, arena);
      const isLast = bytes.length < length;
      const whole = isLast ? bytes : bytes.subarray(0, framing.wholeBytes(bytes, arena));
      const end = footerRecords > 0 ? (framing.split(whole, arena).starts.at(-footerRecords) ?? 0) : whole.length;
      if (end > 0 || isLast) return whole.subarray(0, end);
      checkLimit('lineBytes', length - 1);
      arena.release();
    }
  }

  /** Decodes all that is left. Each block is sized by the records of the last, so that it makes one batch. */
  async *decode(decoder: RecordDecoder, mostRows: number, footerRecords = 0): AsyncGenerator<DecodedBlock> {
    const arena = new Arena();
    let block = await this.peek(FIRST_BLOCK_BYTES, footerRecords, arena);
    while (block.length > 0) {
      let numRows = 0;
      for (const decoded of this.#decodeBlock(block, decoder, mostRows)) {
        numRows += decoded.numRows;
        yield decoded;
      }
      this.#skip(block.length);
      const fittingBytes = Math.max(Math.ceil((BLOCK_FILL * mostRows * block.length) / numRows), LEAST_BLOCK_BYTES);
      arena.release();
      block = await this.peek(Math.min(fittingBytes, MOST_BLOCK_BYTES), footerRecords, arena);
    }
    arena.release();
  }

  *#decodeBlock(block: Uint8Array, decoder: RecordDecoder, mostRows: number): Generator<DecodedBlock> {
    let starts: ArrayLike<number> | undefined;
    const positionOf = (record: number): number => {
      starts ??= this.#framing.split(block, new Arena()).starts;
      return this.#position + starts[record];
    };
    const blockArena = new Arena();
    const whole = this.#framing.isLines ? decoder.decodeLines?.(block, mostRows, blockArena) : undefined;
    if (whole) return yield { ...whole, arena: blockArena, positionOf };
    const records = this.#framing.split(block, blockArena);
    for (let first = 0; first < records.starts.length; first += mostRows) {
      const arena = new Arena();
      const decoded = decoder.decode(sliceRecords(records, first, first + mostRows), arena);
      yield { ...decoded, arena, positionOf: (record) => positionOf(first + record) };
    }
    blockArena.release();
  }

  #skip(length: number): void {
    this.#source.skip(length);
    this.#position += length;
  }
}
