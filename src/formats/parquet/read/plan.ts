// Choosing the rows and the bytes to read.

import { byteWidth } from '../../batch/column.ts';
import { totalLength } from '../../batch/concat.ts';
import { isBytes, isNested } from '../../batch/types.ts';
import { PART_BYTES, type Part, type ReadRequest } from '../../files/format.ts';
import type { ByteRange } from '../../storage/ranges.ts';
import { checkRange } from '../../storage/storage.ts';
import type { Codec, ColumnMetadata, RowGroup } from '../metadata.ts';
import { chunkOffset, type ParquetFile, readableChunk } from './footer.ts';
import { type IndexedPage, readPageLocations } from './page-index.ts';
import { type Leaf, leavesOf, pruneStruct, type StructNode } from './schema.ts';
import type { RowRange } from './skipping.ts';

export interface ChunkPlan {
  readonly codec: Codec;
  readonly numValues: number;
  /** The dictionary and the pages to read. */
  readonly byteRanges: readonly ByteRange[];
  /** For each range of rows, how many rows of those pages lie between it and the range before. */
  readonly skips: readonly number[];
}

/** Some or all of the rows of one row group. */
export interface ParquetPart extends Part {
  readonly root: StructNode;
  /** One for each leaf of `root`. */
  readonly chunks: readonly ChunkPlan[];
  /** Of the row group. */
  readonly firstRow: number;
  readonly numRows: number;
  readonly ranges: readonly RowRange[];
  /** About what one row takes once decoded. */
  readonly rowBytes: number;
}

function decodedBytes({ type }: Leaf, { numValues, uncompressedBytes }: ColumnMetadata): number {
  return isBytes(type) || isNested(type) ? Math.max(uncompressedBytes, 4 * numValues) : byteWidth(type) * numValues;
}

function rowsFrom(ranges: readonly RowRange[], firstRow: number): RowRange[] {
  return ranges
    .map(({ start, length }) => ({ start: Math.max(start, firstRow), length: length - Math.max(0, firstRow - start) }))
    .filter((range) => range.length > 0);
}

/** Deals the rows out evenly, at most `mostRows` to a share. */
function shareOut(ranges: readonly RowRange[], mostRows: number): RowRange[][] {
  const rows = totalLength(ranges);
  const shareRows = Math.ceil(rows / Math.max(1, Math.ceil(rows / mostRows)));
  const shares: RowRange[][] = [];
  let room = 0;
  for (const range of ranges) {
    for (let start = range.start, end = start + range.length; start < end; ) {
      if (room === 0) shares.push([]);
      room ||= shareRows;
      const length = Math.min(end - start, room);
      shares[shares.length - 1].push({ start, length });
      start += length;
      room -= length;
    }
  }
  return shares;
}

/** Picks the pages that hold the rows, and whatever lies before the first page, which is the dictionary. */
function choosePages(
  start: number,
  pages: readonly IndexedPage[],
  ranges: readonly RowRange[],
): Pick<ChunkPlan, 'byteRanges' | 'skips'> {
  const byteRanges = [{ offset: start, length: Math.max(0, pages[0].offset - start) }];
  const skips: number[] = [];
  let next = 0;
  let row = 0;
  for (const range of ranges) {
    let skip = range.start - row;
    row = range.start + range.length;
    for (; next < pages.length && pages[next].firstRow < row; next++) {
      const { offset, length, firstRow, numRows } = pages[next];
      const last = byteRanges[byteRanges.length - 1];
      if (firstRow + numRows <= range.start) skip -= numRows;
      else if (last.offset + last.length === offset) last.length += length;
      else byteRanges.push({ offset, length });
    }
    skips.push(skip);
  }
  return { byteRanges: byteRanges.filter((range) => range.length > 0), skips };
}

/** A chunk without an offset index counts as one page. */
function wholeChunk(
  { input, writer, footerOffset }: ParquetFile,
  metadata: ColumnMetadata,
  numRows: number,
): IndexedPage {
  const offset = chunkOffset(metadata);
  checkRange(input, offset, metadata.compressedBytes);
  const extraBytes = Math.max(
    0,
    Math.min(writer.uncountedChunkBytes, footerOffset - offset - metadata.compressedBytes),
  );
  return { offset, length: metadata.compressedBytes + extraBytes, firstRow: 0, numRows };
}

async function planGroup(
  file: ParquetFile,
  root: StructNode,
  group: RowGroup,
  firstRow: number,
  ranges: readonly RowRange[],
): Promise<ParquetPart[]> {
  const { numRows } = group;
  const leaves = leavesOf(root);
  const metadata = leaves.map((leaf) => readableChunk(group.columns[leaf.index], leaf));
  const rowBytes = leaves.reduce((sum, leaf, index) => sum + decodedBytes(leaf, metadata[index]), 0) / numRows;
  // Parts of one row group each decode its dictionaries, so only a large one is divided.
  const isLarge = rowBytes * totalLength(ranges) > 2 * PART_BYTES;
  const locations = isLarge || totalLength(ranges) < numRows ? await readPageLocations(file.input, group, leaves) : [];
  const canDivide = isLarge && locations.every((pages) => pages !== undefined);
  const mostPages = locations.reduce((most, pages) => Math.max(most, pages?.length ?? 0), 1);
  const mostRows = canDivide ? Math.max(PART_BYTES / rowBytes, numRows / mostPages) : numRows;

  return shareOut(ranges, mostRows).map((share) => {
    const chunks = metadata.map((chunk, index) => {
      const pages = locations[index] ?? [wholeChunk(file, chunk, numRows)];
      return { codec: chunk.codec, numValues: chunk.numValues, ...choosePages(chunkOffset(chunk), pages, share) };
    });
    const bytes = totalLength(chunks.flatMap((chunk) => chunk.byteRanges));
    return { bytes, root, chunks, firstRow, numRows, ranges: share, rowBytes };
  });
}

export async function planParts(
  file: ParquetFile,
  { schema, filter, firstRow = 0 }: ReadRequest,
): Promise<ParquetPart[]> {
  const root = pruneStruct(file.root, { kind: 'struct', fields: schema.fields });
  const parts: ParquetPart[] = [];
  let groupStart = 0;
  for (const group of file.footer.rowGroups) {
    let ranges = rowsFrom([{ start: 0, length: group.numRows }], firstRow - groupStart);
    if (filter && ranges.length > 0) {
      const { rowsThatMayMatch } = await import('./skipping.ts');
      ranges = rowsFrom(await rowsThatMayMatch(file, group, filter), firstRow - groupStart);
    }
    if (ranges.length > 0) parts.push(...(await planGroup(file, root, group, groupStart, ranges)));
    groupStart += group.numRows;
  }
  return parts;
}
