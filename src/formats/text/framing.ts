// Where records start and end in text.

import type { Arena } from '../batch/arena.ts';
import { asBuffer } from '../batch/column.ts';
import { copyOut, withScratch } from '../kernels/scratch.ts';
import { textKernels } from '../kernels/text.ts';
import type { ByteRanges } from '../values/spans.ts';
import { CR, LF } from './options.ts';

export interface Framing {
  /** The records of a block, without what lies between them. */
  split(block: Uint8Array, arena: Arena): ByteRanges;
  /** How many of the bytes are surely whole records, when more bytes follow. */
  wholeBytes(bytes: Uint8Array, arena: Arena): number;
  /** Whether a decoder may find the records as lines by itself. */
  readonly isLines: boolean;
}

/** Runs a kernel that writes the offsets of records and gives their count. */
export function findRecords(
  data: Uint8Array,
  arena: Arena,
  kernel: (text: number, length: number, starts: number, ends: number) => number,
): ByteRanges {
  return withScratch((scratch) => {
    const text = scratch.copyIn(data);
    const starts = scratch.allocate(data.length * 4);
    const ends = scratch.allocate(data.length * 4);
    const count = kernel(text, data.length, starts, ends);
    return { data, starts: copyOut(starts, arena.int32(count)), ends: copyOut(ends, arena.int32(count)) };
  });
}

/** All but a last record that reaches the end, and so may go on. */
export function bytesBeforeOpenRecord({ data, starts, ends }: ByteRanges): number {
  return ends.at(-1) === data.length ? starts[starts.length - 1] : data.length;
}

/** As in Hadoop, LF, CR and CRLF each end a line. */
export const LINES: Framing = {
  split: (block, arena) => findRecords(block, arena, textKernels().findLines),
  // A CR in the last place may be half of a CRLF.
  wholeBytes: (bytes) => asBuffer(bytes).lastIndexOf(LF) + 1 || asBuffer(bytes.subarray(0, -1)).lastIndexOf(CR) + 1,
  isLines: true,
};

export function linesEndedBy(delimiter: Uint8Array | undefined): Framing {
  if (!delimiter) return LINES;
  const split = (data: Uint8Array): ByteRanges => {
    const bytes = asBuffer(data);
    const starts = [];
    const ends = [];
    for (let start = 0; start < data.length; start = ends[ends.length - 1] + delimiter.length) {
      const end = bytes.indexOf(delimiter, start);
      starts.push(start);
      ends.push(end < 0 ? data.length : end);
    }
    return { data, starts: Int32Array.from(starts), ends: Int32Array.from(ends) };
  };
  return { split, wholeBytes: (bytes) => bytesBeforeOpenRecord(split(bytes)), isLines: false };
}
