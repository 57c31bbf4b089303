// The writers of structs, lists, maps and unions, and the rows that the columns inside them hold.

import { bitmapBytes, countValid } from '../../batch/bitmap.ts';
import type { Column, ListColumn, StructColumn, UnionColumn } from '../../batch/column.ts';
import { BIGINT, type DataType } from '../../batch/types.ts';
import { fixedBounds } from '../../encode/bounds.ts';
import { copyRows, dropNulls, type GatheredValidity, gatherOffsets, type Span, spanRows } from '../../encode/dense.ts';
import { heap } from '../../kernels/heap.ts';
import { orcWriteKernel } from '../../kernels/orc-write.ts';
import { heapBytes, type Scratch, withScratch } from '../../kernels/scratch.ts';
import { EncodingKind, StreamKind } from '../constants.ts';
import { RunStream, type StreamRoom } from './streams.ts';
import { lengthsOf, type RowGroup, type ValueWriter } from './value-writer.ts';

/** One row group of a column, before its nulls are looked at. */
export interface GroupRows {
  readonly spans: readonly Span[];
  /** The rows that the column has at all: ORC stores nothing under a null struct or another variant of a union. */
  readonly stored: GatheredValidity;
}

const NO_ROWS = allRows([]);

export function allRows(spans: readonly Span[]): GroupRows {
  const length = spanRows(spans);
  return { spans, stored: { address: 0, length, count: length } };
}

export const structWriter: ValueWriter = { encoding: { kind: EncodingKind.DIRECT }, streams: [], write: () => ({}) };

/** For arrays and maps. */
export function listWriter(room: StreamRoom): ValueWriter {
  const lengths = new RunStream(StreamKind.LENGTH, room);
  return {
    encoding: { kind: EncodingKind.DIRECT_V2 },
    streams: [lengths],
    write({ spans, validity }, scratch) {
      const { count } = validity;
      const offsets = gatherOffsets(spans as Span<ListColumn>[], validity, scratch);
      const words = lengthsOf(offsets, count, scratch);
      lengths.writeIntegers(words, count, false);
      const bounds = fixedBounds(BIGINT, words, count);
      const range = bounds && { minChildren: Number(bounds.min), maxChildren: Number(bounds.max) };
      return { collection: { ...range, totalChildren: heap.i32[offsets / 4 + count] } };
    },
  };
}

/** The address of a tag for every row, null or not. */
function gatherTags({ spans, validity }: RowGroup, scratch: Scratch): number {
  const tags = scratch.allocate(validity.length);
  copyRows(spans as Span<UnionColumn>[], (column) => column.tags, 1, tags);
  return tags;
}

export function unionWriter(room: StreamRoom): ValueWriter {
  const data = new RunStream(StreamKind.DATA, room);
  return {
    encoding: { kind: EncodingKind.DIRECT },
    streams: [data],
    write(group, scratch) {
      const tags = gatherTags(group, scratch);
      dropNulls(tags, 1, group.validity);
      data.writeByteRuns(tags, group.validity.count);
      return {};
    },
  };
}

function rowsWithTag(group: RowGroup, tag: number, kept: Scratch): GatheredValidity {
  const { length } = group.validity;
  const address = kept.allocate(bitmapBytes(length));
  withScratch((scratch) =>
    orcWriteKernel().markTag(address, gatherTags(group, scratch), group.validity.address, length, tag),
  );
  return { address, length, count: countValid(heapBytes(address, bitmapBytes(length)), length) };
}

function itemSpan({ column, start, end }: Span): Span {
  const { items, offsets } = column as ListColumn;
  return { column: items, start: offsets[start], end: offsets[end] };
}

/** The rows of child number `index` within a row group of its parent. */
export function childRows(parent: DataType, index: number, group: RowGroup, scratch: Scratch): GroupRows {
  if (group.validity.count === 0) return NO_ROWS;
  const childOf = (column: Column): Column => (column as StructColumn | UnionColumn).children[index];
  const childSpan = (span: Span): Span => ({ ...span, column: childOf(span.column) });
  if (parent.kind === 'array') return allRows(group.spans.map(itemSpan));
  if (parent.kind === 'map') return allRows(group.spans.map(itemSpan).map(childSpan));
  const stored = parent.kind === 'union' ? rowsWithTag(group, index, scratch) : group.validity;
  return { spans: group.spans.map(childSpan), stored };
}
