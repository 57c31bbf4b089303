// The encodings that are undone a page at a time, leaving plain values or lengths and data.

import { corrupt, SkepError } from '../../errors.ts';
import { heap } from '../../kernels/heap.ts';
import { parquetReadKernels } from '../../kernels/parquet-read.ts';
import type { Scratch } from '../../kernels/scratch.ts';
import { allocateExtent, type Extent } from '../extent.ts';
import type { Encoding } from '../metadata.ts';
import type { LeafType } from './leaf-type.ts';

/** Values end to end. Byte arrays either each follow their length, or have their lengths apart. */
export interface PlainValues extends Extent {
  readonly lengths?: Extent;
}

export function tooFewValues(): SkepError {
  return corrupt('the values of a page are damaged or too few');
}

/** Moves past some bytes and gives their address. */
export function advance(extent: Extent, byteLength: number): number {
  if (!(byteLength >= 0 && byteLength <= extent.end - extent.at)) throw tooFewValues();
  extent.at += byteLength;
  return extent.at - byteLength;
}

/** The bytes that follow a 32-bit length. */
export function takePrefixed(extent: Extent): Extent {
  const byteLength = new DataView(heap.u8.buffer).getUint32(advance(extent, 4), true);
  return { at: advance(extent, byteLength), end: extent.at };
}

/** Copies the next bytes to `target`. */
export function moveBytes(extent: Extent, byteLength: number, target: number): void {
  heap.u8.copyWithin(target, advance(extent, byteLength), extent.at);
}

function readDeltas(page: Extent, width: number, mostValues: number, scratch: Scratch): Extent {
  const kernels = parquetReadKernels();
  const count = kernels.deltaCount(page.at, page.end);
  if (count < 0 || count > mostValues) throw tooFewValues();
  const values = allocateExtent(count * width, scratch);
  page.at = kernels.readDeltas(page.at, page.end, width, values.at);
  if (page.at === 0) throw tooFewValues();
  return values;
}

function joinPrefixes(page: Extent, mostValues: number, scratch: Scratch): Required<PlainValues> {
  const kernels = parquetReadKernels();
  const prefixes = readDeltas(page, 4, mostValues, scratch);
  const lengths = readDeltas(page, 4, mostValues, scratch);
  const count = Math.min(prefixes.end - prefixes.at, lengths.end - lengths.at) / 4;
  const byteLength = kernels.addPrefixLengths(prefixes.at, lengths.at, count, page.end - page.at);
  if (byteLength < 0) throw tooFewValues();
  const values = allocateExtent(byteLength, scratch);
  kernels.joinPrefixes(prefixes.at, lengths.at, count, page.at, values.at);
  return { ...values, lengths: { at: lengths.at, end: lengths.at + 4 * count } };
}

function joinByteStreams({ at, end }: Extent, width: number, scratch: Scratch): Extent {
  if ((end - at) % width !== 0) throw tooFewValues();
  const values = allocateExtent(end - at, scratch);
  parquetReadKernels().joinByteStreams(at, (end - at) / width, width, values.at);
  return values;
}

/** Undoes any encoding but those of dictionary codes and booleans. */
export function toPlainValues(
  encoding: Encoding,
  { physical, physicalBytes }: LeafType,
  page: Extent,
  mostValues: number,
  scratch: Scratch,
): PlainValues {
  // A page of nulls may have no bytes at all, whatever its encoding.
  if (encoding === 'PLAIN' || page.at === page.end) return page;
  if (encoding === 'DELTA_BINARY_PACKED' && (physical === 'INT32' || physical === 'INT64')) {
    return readDeltas(page, physicalBytes, mostValues, scratch);
  }
  if (encoding === 'DELTA_LENGTH_BYTE_ARRAY' && physical === 'BYTE_ARRAY') {
    const lengths = readDeltas(page, 4, mostValues, scratch);
    return { ...page, lengths };
  }
  if (encoding === 'DELTA_BYTE_ARRAY' && physical.endsWith('BYTE_ARRAY'))
    return joinPrefixes(page, mostValues, scratch);
  if (encoding === 'BYTE_STREAM_SPLIT' && physicalBytes > 0) return joinByteStreams(page, physicalBytes, scratch);
  throw new SkepError('UNSUPPORTED', `${physical} values in the encoding ${encoding} cannot be read`);
}
