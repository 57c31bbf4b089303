// A row group's page index: where each page lies, and what its values are.

import { Arena } from '../../batch/arena.ts';
import { corrupt } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { type ByteRange, readRanges } from '../../storage/ranges.ts';
import type { InputFile } from '../../storage/storage.ts';
import { decodeCompact } from '../../thrift/compact.ts';
import type { ThriftType } from '../../thrift/types.ts';
import { type ColumnChunk, ColumnIndex, OffsetIndex, type PageLocation, type RowGroup } from '../metadata.ts';
import type { Leaf } from './schema.ts';

export interface IndexedPage extends PageLocation {
  readonly numRows: number;
}

async function readIndexes<Index>(
  input: InputFile,
  type: ThriftType<Index>,
  places: readonly Partial<ByteRange>[],
): Promise<(Index | undefined)[]> {
  const present = places.filter((place): place is ByteRange => Boolean(place.offset && place.length));
  for (const { length } of present) checkLimit('footerBytes', length);
  const fetched = await readRanges(input, present, new Arena());
  const indexes = new Map<unknown, Index>(present.map((place, index) => [place, decodeCompact(type, fetched[index])]));
  return places.map((place) => indexes.get(place));
}

function withRowCounts(locations: readonly PageLocation[], groupRows: number): IndexedPage[] {
  const pages = locations.map((page, index) => ({
    ...page,
    numRows: (locations[index + 1]?.firstRow ?? groupRows) - page.firstRow,
  }));
  const isOutOfOrder = pages.some(
    ({ numRows, offset, length }, index) => numRows < 0 || length <= 0 || offset + length > pages[index + 1]?.offset,
  );
  if (pages[0]?.firstRow !== 0 || isOutOfOrder) throw corrupt('the pages in an offset index are out of order');
  return pages;
}

function chunksOf(group: RowGroup, leaves: readonly Leaf[]): ColumnChunk[] {
  return leaves.map((leaf) => group.columns[leaf.index]);
}

/** The data pages of each leaf that has an offset index. */
export async function readPageLocations(
  input: InputFile,
  group: RowGroup,
  leaves: readonly Leaf[],
): Promise<(IndexedPage[] | undefined)[]> {
  const places = chunksOf(group, leaves).map((chunk) => ({
    offset: chunk.offsetIndexOffset,
    length: chunk.offsetIndexBytes,
  }));
  const indexes = await readIndexes(input, OffsetIndex, places);
  return indexes.map((index) => index && withRowCounts(index.pages, group.numRows));
}

export function readColumnIndexes(
  input: InputFile,
  group: RowGroup,
  leaves: readonly Leaf[],
): Promise<(ColumnIndex | undefined)[]> {
  const places = chunksOf(group, leaves).map((chunk) => ({
    offset: chunk.columnIndexOffset,
    length: chunk.columnIndexBytes,
  }));
  return readIndexes(input, ColumnIndex, places);
}
