// Pieces of text that lie in the kernels' memory, so that they can be split and parsed without being copied.

import type { Arena } from '../batch/arena.ts';
import type { Validity } from '../batch/bitmap.ts';
import { asBuffer, type BytesColumn, bytesColumn } from '../batch/column.ts';
import { type DataType, STRING } from '../batch/types.ts';
import { heap } from '../kernels/heap.ts';
import { copyBytesOut, copyOut, heapBytes, type Scratch } from '../kernels/scratch.ts';
import { textKernels } from '../kernels/text.ts';

export const SPAN_BYTES = 8;

/**
 * `count` spans, `stride` bytes apart from `address` on. Each is two 32-bit addresses: that of the byte before the
 * text and that of the byte after it. They are equal where the text is missing.
 */
export interface Spans {
  readonly address: number;
  readonly stride: number;
  readonly count: number;
}

/** Ranges of one array of bytes. They are in order and do not overlap. */
export interface ByteRanges {
  readonly data: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** The values of a column, as ranges of its data. */
export function rangesOf({ data, offsets, length }: BytesColumn): ByteRanges {
  return { data, starts: offsets.subarray(0, length), ends: offsets.subarray(1) };
}

export function allocateSpans(count: number, scratch: Scratch): Spans {
  return { address: scratch.allocate(count * SPAN_BYTES), stride: SPAN_BYTES, count };
}

/** Copies text to the kernels' memory. Ranges that are null in `validity` come out missing. */
export function loadSpans({ data, starts, ends }: ByteRanges, validity: Validity, scratch: Scratch): Spans {
  const first = starts[0] ?? 0;
  const origin = scratch.copyIn(data.subarray(first, ends.at(-1) ?? 0)) - first;
  const spans = allocateSpans(starts.length, scratch);
  const [startsAt, endsAt, validityAt] = [starts, ends, validity].map((array) => scratch.copyIn(array));
  textKernels().spansOfRanges(origin, startsAt, endsAt, validityAt, spans.count, spans.address);
  return spans;
}

/** One of the `width` spans that a split made of each row. */
export function spansOfField(fields: Spans, index: number, width: number): Spans {
  return { address: fields.address + index * SPAN_BYTES, stride: width * SPAN_BYTES, count: fields.count / width };
}

export function spanText({ address, stride }: Spans, row: number): string {
  const index = (address + row * stride) >>> 2;
  const start = heap.i32[index] + 1;
  return asBuffer(heapBytes(start, Math.max(0, heap.i32[index + 1] - start))).toString();
}

/** Where a kernel has written the offsets and the data of a column. */
export interface ColumnAddresses {
  readonly offsets: number;
  readonly data: number;
}

export function copyColumnOut(
  at: ColumnAddresses,
  { length, validity }: Pick<BytesColumn, 'length' | 'validity'>,
  arena: Arena,
  type: DataType = STRING,
): BytesColumn {
  const offsets = copyOut(at.offsets, arena.int32(length + 1));
  return bytesColumn(type, offsets, copyBytesOut(at.data, offsets[length], arena), validity);
}
