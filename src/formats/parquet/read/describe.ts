import { Arena } from '../../batch/arena.ts';
import { columnFromScalars, compareScalars, type Scalar } from '../../batch/scalar.ts';
import { formatType } from '../../batch/type-text.ts';
import type { ColumnDescription, FileDescription } from '../../files/format.ts';
import { decodeStrings } from '../../rows/strings.ts';
import { formatValues } from '../../values/format.ts';
import type { ColumnMetadata, RowGroup } from '../metadata.ts';
import { chunkOffset, type ParquetFile } from './footer.ts';
import type { Leaf } from './schema.ts';
import { chunkBounds } from './statistics.ts';

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function metadataOf(groups: readonly RowGroup[], leaf?: Leaf): ColumnMetadata[] {
  const chunks = groups.flatMap((group) => (leaf ? [group.columns[leaf.index]] : group.columns));
  return chunks.flatMap((chunk) => chunk.metadata ?? []);
}

function boundsOf(file: ParquetFile, leaf: Leaf, chunks: readonly ColumnMetadata[]): Record<string, string> {
  const withValues = chunks.filter((chunk) => chunk.numValues > (chunk.statistics?.nullCount ?? 0));
  const bounds = withValues.map((chunk) => chunkBounds(file, leaf, chunk)).flatMap(({ min, max }) => [min, max]);
  if (bounds.length === 0 || bounds.includes(undefined)) return {};
  const sorted = (bounds as Scalar[]).sort(compareScalars);
  const extremes = columnFromScalars(leaf.type, [sorted[0], sorted[sorted.length - 1]]);
  const [min, max] = decodeStrings(formatValues(extremes, new Arena()));
  return { min, max };
}

function describeColumns(file: ParquetFile, groups: readonly RowGroup[]): ColumnDescription[] {
  return file.leaves.map((leaf) => {
    const chunks = metadataOf(groups, leaf);
    const nullCounts = chunks.map((chunk) => chunk.statistics?.nullCount ?? -1);
    const nulls: Record<string, number> = nullCounts.some((count) => count < 0) ? {} : { nulls: sum(nullCounts) };
    return {
      name: leaf.path,
      type: formatType(leaf.type),
      bytes: sum(chunks.map((chunk) => chunk.compressedBytes)),
      encodings: [...new Set(chunks.flatMap((chunk) => chunk.encodings))],
      statistics: { count: sum(chunks.map((chunk) => chunk.numValues)), ...nulls, ...boundsOf(file, leaf, chunks) },
    };
  });
}

export function describeFile(file: ParquetFile): FileDescription {
  const { version, createdBy = 'unknown', rowGroups } = file.footer;
  const codecs = new Set(metadataOf(rowGroups).map((chunk) => chunk.codec.toLowerCase()));
  const chunks = rowGroups.flatMap((group) => group.columns);
  return {
    details: {
      version,
      writer: createdBy,
      compression: [...codecs].join(', '),
      pageIndex: chunks.some((chunk) => chunk.offsetIndexOffset !== undefined),
      bloomFilters: chunks.some((chunk) => chunk.metadata?.bloomFilterOffset !== undefined),
    },
    columns: describeColumns(file, rowGroups),
    sections: rowGroups.map((group) => {
      const metadata = metadataOf([group]);
      return {
        offset: metadata.length > 0 ? chunkOffset(metadata[0]) : 0,
        bytes: sum(metadata.map((chunk) => chunk.compressedBytes)),
        numRows: group.numRows,
        columns: describeColumns(file, [group]),
      };
    }),
  };
}
