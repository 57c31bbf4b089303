// From densely decoded values in scratch memory to a column's arrays: making room for nulls, leaving out the rows
// that are not wanted, and copying out.

import type { Arena } from '../../batch/arena.ts';
import { bitmapBytes, type Validity } from '../../batch/bitmap.ts';
import { corrupt } from '../../errors.ts';
import { orcKernels } from '../../kernels/orc-read.ts';
import { copyBytesOut, copyOut, type Scratch } from '../../kernels/scratch.ts';
import { checkLimit } from '../../limits.ts';
import type { BitReader, RunReader } from './run-reader.ts';

/** Pairs of a first row and the row after the last, as 32-bit numbers in scratch memory. */
export interface Ranges {
  readonly address: number;
  readonly count: number;
  /** The rows in all of them. */
  readonly length: number;
}

/** The rows of a column to decode next. */
export interface Rows {
  readonly count: number;
  /** The address of their bitmap, or 0 if none is null. */
  readonly validity: number;
  readonly validCount: number;
  /** Those to give out, if not all. */
  readonly kept: Ranges | undefined;
  readonly scratch: Scratch;
  readonly arena: Arena;
}

export function allValid(count: number, rest: Pick<Rows, 'kept' | 'scratch' | 'arena'>): Rows {
  return { count, validity: 0, validCount: count, kept: rest.kept, scratch: rest.scratch, arena: rest.arena };
}

export function keptCount(rows: Rows): number {
  return rows.kept?.length ?? rows.count;
}

/** A PRESENT stream has a bit only for the rows in which the column's parent is not null. */
export function withPresent(rows: Rows, present: BitReader): Rows {
  const { count, scratch } = rows;
  const bits = present.read(rows.validCount, scratch);
  const validCount = orcKernels().countSetBits(bits, rows.validCount);
  if (validCount === rows.validCount) return rows;
  if (rows.validity === 0) return { ...rows, validity: bits, validCount };
  const validity = scratch.allocate(bitmapBytes(count));
  orcKernels().spreadBits(bits, rows.validity, count, validity);
  return { ...rows, validity, validCount };
}

export function copyValidity({ count, validity, kept, scratch, arena }: Rows): Validity {
  if (validity === 0) return null;
  if (!kept) return copyBytesOut(validity, bitmapBytes(count), arena);
  const out = scratch.allocate(bitmapBytes(kept.length));
  orcKernels().keepBits(validity, kept.address, kept.count, out);
  return copyBytesOut(out, bitmapBytes(kept.length), arena);
}

/** One value for each row, with zero under nulls. */
export function spread(dense: number, width: number, { count, validity, scratch }: Rows): number {
  if (validity === 0) return dense;
  checkLimit('columnBytes', count * width);
  const out = scratch.allocate(count * width);
  orcKernels().spreadValues(dense, validity, count, width, out);
  return out;
}

export function keep(values: number, width: number, { kept, scratch }: Pick<Rows, 'kept' | 'scratch'>): number {
  if (!kept) return values;
  const out = scratch.allocate(kept.length * width);
  orcKernels().keepValues(values, width, kept.address, kept.count, out);
  return out;
}

export function toOffsets(lengths: number, count: number, scratch: Scratch): { address: number; total: number } {
  const address = scratch.allocate(4 * (count + 1));
  const total = Number(orcKernels().lengthsToOffsets(lengths, count, address));
  if (total >= 2 ** 31) throw corrupt(`the lengths of ${count} strings or lists add up to ${total}`);
  return { address, total };
}

/** Reads the lengths of strings or lists. Gives the kept rows' offsets, in scratch, and the bytes or items inside. */
export function readLengths(reader: RunReader, rows: Rows): { offsets: number; inner: Rows } {
  const { count, kept, scratch } = rows;
  const lengths = spread(reader.read(rows.validCount, scratch), 4, rows);
  const all = toOffsets(lengths, count, scratch);
  if (!kept) return { offsets: all.address, inner: allValid(all.total, rows) };
  const address = scratch.allocate(8 * kept.count);
  const length = orcKernels().innerRanges(all.address, kept.address, kept.count, address);
  return {
    offsets: toOffsets(keep(lengths, 4, rows), kept.length, scratch).address,
    inner: allValid(all.total, { ...rows, kept: { address, count: kept.count, length } }),
  };
}

export function copyOffsets(offsets: number, rows: Rows): Int32Array {
  return copyOut(offsets, rows.arena.int32(keptCount(rows) + 1));
}
