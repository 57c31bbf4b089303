// What a file's statistics say, as far as they can be trusted.

import { Arena } from '../../batch/arena.ts';
import { compareScalars, type Scalar, scalarAt } from '../../batch/scalar.ts';
import { isFloating } from '../../batch/types.ts';
import type { ColumnSummary } from '../../expression/summary.ts';
import { withScratch } from '../../kernels/scratch.ts';
import { copyToExtent } from '../extent.ts';
import type { ColumnIndex, ColumnMetadata, Statistics } from '../metadata.ts';
import { plainValue } from '../plain-value.ts';
import { valueReaderOf } from './chunk-reader.ts';
import { finishColumn } from './finish.ts';
import type { ParquetFile } from './footer.ts';
import { isInSharedCalendar } from './probes.ts';
import type { Leaf } from './schema.ts';
import { fullSlots, Workspace } from './workspace.ts';

export interface Bounds {
  readonly min?: Scalar;
  readonly max?: Scalar;
}

type StoredBounds = readonly [min: Uint8Array | undefined, max: Uint8Array | undefined];

/** Decodes values as a page would, so that each type's conversion stands once. */
function decodeValues(leaf: Leaf, values: readonly Uint8Array[]): Scalar[] {
  if (leaf.physical === 'BOOLEAN') return values.map((value) => value[0] !== 0);
  return withScratch((scratch) => {
    const reader = valueReaderOf(leaf, new Workspace(scratch), scratch);
    const page = Buffer.concat(values.map((value) => plainValue(leaf.physical, value)));
    reader.startPage('PLAIN', copyToExtent(page, scratch), values.length, scratch);
    reader.gather(values.length);
    const arena = new Arena();
    const column = finishColumn(reader.toColumn(fullSlots(values.length), arena), leaf, arena);
    return values.map((_, row) => scalarAt(column, row) as Scalar);
  });
}

function decodeBounds(leaf: Leaf, stored: readonly StoredBounds[]): Bounds[] {
  const byteLength = leaf.physical === 'BOOLEAN' ? 1 : leaf.physicalBytes;
  const isWhole = (bound?: Uint8Array): boolean =>
    bound !== undefined && (byteLength === 0 || bound.length === byteLength);
  const values = decodeValues(leaf, stored.filter((pair) => pair.every(isWhole)).flat() as Uint8Array[]);
  let next = 0;
  return stored.map((pair) => {
    if (!pair.every(isWhole)) return {};
    const [min, max] = [values[next++], values[next++]];
    if (Number.isNaN(min) || Number.isNaN(max) || compareScalars(min, max) > 0) return {};
    return isInSharedCalendar(leaf, min) ? { min, max } : {};
  });
}

function hasUsableBounds({ writer }: ParquetFile, leaf: Leaf): boolean {
  return !leaf.isUnordered && !writer.hasBadBounds(leaf);
}

function hasKnownOrder({ footer }: ParquetFile, leaf: Leaf): boolean {
  const order = footer.columnOrders?.[leaf.index];
  return (order?.typeDefined ?? order?.ieee754Total) !== undefined;
}

function trustedBounds(file: ParquetFile, leaf: Leaf, statistics: Statistics): StoredBounds {
  const { min, max, signedMin, signedMax } = statistics;
  if (min && max && hasKnownOrder(file, leaf)) return [min, max];
  // The older pair compared everything as signed numbers or signed bytes.
  const isSigned = !leaf.physical.endsWith('BYTE_ARRAY') && leaf.meaning !== 'unsigned';
  const isConstant = signedMin && signedMax && Buffer.compare(signedMin, signedMax) === 0;
  return isSigned || isConstant ? [signedMin, signedMax] : [undefined, undefined];
}

/** The bounds of a chunk's values other than NaN. */
export function chunkBounds(file: ParquetFile, leaf: Leaf, { statistics }: ColumnMetadata): Bounds {
  if (!statistics || !hasUsableBounds(file, leaf)) return {};
  return decodeBounds(leaf, [trustedBounds(file, leaf, statistics)])[0];
}

interface Counts {
  readonly rows: number;
  /** Some writers give -1 for a count that they did not keep. */
  readonly nulls?: number;
  readonly nans?: number;
  /** Polars counts too many nulls in dictionary-coded pages, so the count alone does not show that all are null. */
  readonly statesBounds: boolean;
}

function summarize(leaf: Leaf, { min, max }: Bounds, { rows, nulls = -1, nans, statesBounds }: Counts): ColumnSummary {
  const bounds = { min, max: isFloating(leaf.type) && nans !== 0 ? undefined : max };
  return nulls < 0 ? bounds : { ...bounds, hasNull: nulls > 0, hasValue: statesBounds || nulls !== rows };
}

/** For a leaf that is in no list. */
export function chunkSummary(file: ParquetFile, leaf: Leaf, metadata: ColumnMetadata): ColumnSummary {
  const { nullCount: nulls, nanCount: nans, min, signedMin } = metadata.statistics ?? {};
  const counts = { rows: metadata.numValues, nulls, nans, statesBounds: (min ?? signedMin) !== undefined };
  return summarize(leaf, chunkBounds(file, leaf, metadata), counts);
}

/** For a leaf that is in no list. `pageRows` has the rows of each page. */
export function pageSummaries(
  file: ParquetFile,
  leaf: Leaf,
  index: ColumnIndex,
  pageRows: readonly number[],
): ColumnSummary[] {
  const isUsable = hasUsableBounds(file, leaf) && hasKnownOrder(file, leaf);
  const stored = pageRows.map(
    (_, page): StoredBounds =>
      isUsable && !index.nullPages[page] ? [index.mins[page], index.maxes[page]] : [undefined, undefined],
  );
  return decodeBounds(leaf, stored).map((bounds, page) =>
    summarize(leaf, bounds, {
      rows: pageRows[page],
      nulls: index.nullCounts?.[page],
      nans: index.nanCounts?.[page],
      statesBounds: !index.nullPages[page],
    }),
  );
}
