// What the writers of the different types have in common.

import type { GatheredValidity, Span } from '../../encode/dense.ts';
import { orcWriteKernel } from '../../kernels/orc-write.ts';
import type { Scratch } from '../../kernels/scratch.ts';
import type { ColumnEncoding } from '../metadata.ts';
import type { ColumnStatistics } from '../statistics.ts';
import type { BloomBuilder } from './bloom-builder.ts';
import type { ByteStream } from './streams.ts';

/** One row group of one column. */
export interface RowGroup {
  readonly spans: readonly Span[];
  readonly validity: GatheredValidity;
}

/** Writes the values that are not null, for one column of one stripe. */
export interface ValueWriter {
  readonly encoding: ColumnEncoding;
  /** In the order that the row index lists their positions. */
  readonly streams: readonly ByteStream[];
  /** Streams that are read whole, and so have no positions. */
  readonly dictionaryStreams?: readonly ByteStream[];
  /** Takes the row groups in order, and gives the statistics that depend on the type. `scratch` ends with the call. */
  write(group: RowGroup, scratch: Scratch, bloom?: BloomBuilder): ColumnStatistics;
}

/** The address of the lengths between `count + 1` offsets, as 64-bit words. */
export function lengthsOf(offsets: number, count: number, scratch: Scratch): number {
  const words = scratch.allocate(8 * count);
  orcWriteKernel().offsetsToLengths(words, offsets, count);
  return words;
}
