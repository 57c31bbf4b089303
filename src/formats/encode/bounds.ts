// The least and greatest of values in scratch memory, for statistics. There are none for no values.

import { byteWidth, fixedColumn, isWide } from '../batch/column.ts';
import { type Scalar, scalarAt } from '../batch/scalar.ts';
import { type DataType, isFloating } from '../batch/types.ts';
import { encodeKernel } from '../kernels/encode.ts';
import { heap } from '../kernels/heap.ts';
import { heapBytes, Scratch, withScratch } from '../kernels/scratch.ts';
import type { DenseBytes } from './dense.ts';

export interface Bounds<T extends Scalar = Scalar> {
  readonly min: T;
  readonly max: T;
  /** NaN is a bound only where every value is one. */
  readonly hasNaN?: boolean;
}

/** Where the kernels leave their results. It lasts as long as the thread. */
const RESULT = new Scratch().allocate(32);

function floatBounds(values: number, width: number, count: number): Bounds<number> {
  const hasNaN = encodeKernel().minMaxFloats(values, width, count, RESULT) !== 0;
  const min = heap.f64[RESULT / 8];
  const max = heap.f64[RESULT / 8 + 1];
  return min > max ? { min: Number.NaN, max: Number.NaN, hasNaN } : { min, max, hasNaN };
}

function wideBounds(type: DataType, values: number, count: number): Bounds {
  encodeKernel().minMaxWide(values, count, RESULT);
  const pair = fixedColumn(type, heap.i64.subarray(RESULT / 8, RESULT / 8 + 4));
  return { min: scalarAt(pair, 0) as Scalar, max: scalarAt(pair, 1) as Scalar };
}

/** -0 counts as less than 0. The values must end their allocation, since the bytes after them are overwritten. */
export function fixedBounds(type: DataType, values: number, count: number): Bounds | undefined {
  if (count === 0) return undefined;
  const width = byteWidth(type);
  if (isFloating(type)) return floatBounds(values, width, count);
  if (isWide(type)) return wideBounds(type, values, count);
  encodeKernel().minMaxSigned(values, width, count, RESULT);
  if (width === 8) return { min: heap.i64[RESULT / 8], max: heap.i64[RESULT / 8 + 1] };
  const min = heap.i32[RESULT / 4];
  const max = heap.i32[RESULT / 4 + 2];
  return type.kind === 'boolean' ? { min: min === 1, max: max === 1 } : { min, max };
}

function boundsOfChosen({ offsets, data, count }: DenseBytes, chosen: number): Bounds<Uint8Array> {
  encodeKernel().minMaxBytes(offsets, data, count, chosen, RESULT);
  const copyAt = (word: number): Uint8Array => heapBytes(heap.i32[word], heap.i32[word + 1]).slice();
  return { min: copyAt(RESULT / 4), max: copyAt(RESULT / 4 + 2) };
}

export function bytesBounds(values: DenseBytes): Bounds<Uint8Array> | undefined {
  return values.count === 0 ? undefined : boundsOfChosen(values, 0);
}

/** The bounds of the entries that the codes name. */
export function codedBounds(entries: DenseBytes, codes: number, count: number): Bounds<Uint8Array> | undefined {
  if (count === 0) return undefined;
  return withScratch((scratch) => {
    const chosen = scratch.zeroed(entries.count);
    encodeKernel().markCodes(codes, count, chosen);
    return boundsOfChosen(entries, chosen);
  });
}
