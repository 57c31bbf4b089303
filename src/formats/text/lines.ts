// Finding lines, as Hadoop's line reader does.

import { Arena } from '../batch/arena.ts';
import { asBuffer } from '../batch/column.ts';
import { copyOut, withScratch } from '../kernels/scratch.ts';
import { textKernels } from '../kernels/text.ts';
import { checkLimit } from '../limits.ts';
import type { ByteRanges } from '../values/spans.ts';
import type { ByteSource } from './byte-source.ts';
import { BYTE_ORDER_MARK, CR, LF } from './options.ts';

const SKIP_BYTES = 16 << 10;
/** In text up to this size, there is room for each byte to end a line. */
const SEARCH_BYTES = 2 << 20;

function splitAtLineEnds(data: Uint8Array, arena: Arena): ByteRanges {
  return withScratch((scratch) => {
    const mostLines = data.length <= SEARCH_BYTES ? data.length : countLineEnds(data) + 1;
    const text = scratch.copyIn(data);
    const starts = scratch.allocate(mostLines * 4);
    const ends = scratch.allocate(mostLines * 4);
    const count = textKernels().findLines(text, data.length, starts, ends);
    return { data, starts: copyOut(starts, arena.int32(count)), ends: copyOut(ends, arena.int32(count)) };
  });
}

function countLineEnds(data: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < data.length; at++) if (data[at] === LF || data[at] === CR) count++;
  return count;
}

function splitAtDelimiter(data: Uint8Array, delimiter: Uint8Array): ByteRanges {
  const bytes = asBuffer(data);
  const starts = [];
  const ends = [];
  for (let start = 0; start < data.length; start = ends[ends.length - 1] + delimiter.length) {
    const end = bytes.indexOf(delimiter, start);
    starts.push(start);
    ends.push(end < 0 ? data.length : end);
  }
  return { data, starts: Int32Array.from(starts), ends: Int32Array.from(ends) };
}

/** Hands out text in blocks of whole lines. Without a delimiter, LF, CR and CRLF each end a line. */
export class LineReader {
  readonly #source: ByteSource;
  readonly #delimiter: Uint8Array | undefined;

  constructor(source: ByteSource, delimiter: Uint8Array | undefined) {
    this.#source = source;
    this.#delimiter = delimiter;
  }

  get hasUsualEnds(): boolean {
    return this.#delimiter === undefined;
  }

  /** The lines of a block, without their ends. */
  split(block: Uint8Array, arena: Arena): ByteRanges {
    return this.#delimiter ? splitAtDelimiter(block, this.#delimiter) : splitAtLineEnds(block, arena);
  }

  /** The next lines, which fill about `wantedBytes` unless one is longer. Empty once only the footer is left. */
  async read(wantedBytes: number, footerLines: number, arena: Arena): Promise<Uint8Array> {
    const block = await this.#peekLines(wantedBytes, footerLines, arena);
    this.#source.skip(block.length);
    return block;
  }

  async skipByteOrderMark(): Promise<void> {
    const head = await this.#source.peek(BYTE_ORDER_MARK.length, new Arena());
    if (BYTE_ORDER_MARK.equals(head)) this.#source.skip(head.length);
  }

  /** Says how much there was to skip. */
  async skipLines(mostLines: number): Promise<{ lines: number; bytes: number }> {
    const skipped = { lines: 0, bytes: 0 };
    const arena = new Arena();
    while (skipped.lines < mostLines) {
      const block = await this.#peekLines(Math.min(SKIP_BYTES + skipped.bytes, SEARCH_BYTES), 0, arena);
      if (block.length === 0) break;
      const { starts } = this.split(block, arena);
      const lines = Math.min(starts.length, mostLines - skipped.lines);
      const bytes = starts[lines] ?? block.length;
      this.#source.skip(bytes);
      skipped.lines += lines;
      skipped.bytes += bytes;
      arena.release();
    }
    return skipped;
  }

  async #peekLines(wantedBytes: number, footerLines: number, arena: Arena): Promise<Uint8Array> {
    for (let length = wantedBytes; ; length *= 2) {
      const bytes = await this.#source.peek(length, arena);
      const isLast = bytes.length < length;
      const lines = isLast ? bytes : bytes.subarray(0, this.#lastLineEnd(bytes));
      const end = footerLines > 0 ? (this.split(lines, arena).starts.at(-footerLines) ?? 0) : lines.length;
      if (end > 0 || isLast) return lines.subarray(0, end);
      checkLimit('valueBytes', length + 1);
      arena.release();
    }
  }

  /** The length of the lines that are surely whole. */
  #lastLineEnd(bytes: Uint8Array): number {
    if (this.#delimiter) {
      const { starts, ends } = splitAtDelimiter(bytes, this.#delimiter);
      return ends[ends.length - 1] < bytes.length ? bytes.length : starts[starts.length - 1];
    }
    // A CR in the last place may be half of a CRLF.
    return asBuffer(bytes).lastIndexOf(LF) + 1 || asBuffer(bytes.subarray(0, -1)).lastIndexOf(CR) + 1;
  }
}
