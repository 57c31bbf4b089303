// A reader for each column of the type tree, joined into one.

import { bitmapBytes, type Validity } from '../../batch/bitmap.ts';
import { type Column, fixedColumn, listColumn, structColumn, unionColumn } from '../../batch/column.ts';
import { type ArrayType, isBytes, itemType, type MapType } from '../../batch/types.ts';
import { corrupt } from '../../errors.ts';
import { orcKernels } from '../../kernels/orc-read.ts';
import { copyBytesOut, withScratch } from '../../kernels/scratch.ts';
import { EncodingKind, StreamKind } from '../constants.ts';
import type { TypeNode } from '../types.ts';
import { fixedReader } from './fixed-readers.ts';
import { copyOffsets, copyValidity, keep, keptCount, type Rows, readLengths, spread, withPresent } from './rows.ts';
import type { ColumnStreams } from './span.ts';
import { dictionaryReader, directReader } from './string-readers.ts';

/** Decodes a column's next rows. They come with the nulls of its parent. */
export type ColumnReader = (rows: Rows) => Column;

/** Does the same for rows that come with the column's own nulls. */
type ValueReader = (rows: Rows, validity: Validity) => Column;

function listReader(type: ArrayType | MapType, streams: ColumnStreams, children: readonly ColumnReader[]): ValueReader {
  const lengths = streams.integers(StreamKind.LENGTH, 4, 'unsigned');
  const entryType = itemType(type);
  return (rows, validity) => {
    const { offsets, inner } = readLengths(lengths, rows);
    const columns = children.map((read) => read(inner));
    const items = type.kind === 'array' ? columns[0] : structColumn(entryType, keptCount(inner), columns);
    return listColumn(type, copyOffsets(offsets, rows), items, validity);
  };
}

function unionReader({ type }: TypeNode, streams: ColumnStreams, children: readonly ColumnReader[]): ValueReader {
  const { allBelow, countSetBits, rowsWithTag } = orcKernels();
  const data = streams.bytes(StreamKind.DATA);
  return (rows, validity) => {
    const { count, validCount, scratch, arena } = rows;
    const dense = data.read(validCount, scratch);
    if (!allBelow(dense, validCount, 1, children.length)) throw data.stream.damaged('has a tag that its union lacks');
    const tags = spread(dense, 1, rows);
    const tagged = scratch.allocate(bitmapBytes(count));
    const columns = children.map((read, tag) => {
      rowsWithTag(tags, rows.validity, count, tag, tagged);
      return read({ ...rows, validity: tagged, validCount: countSetBits(tagged, count) });
    });
    return unionColumn(type, copyBytesOut(keep(tags, 1, rows), keptCount(rows), arena), columns, validity);
  };
}

function leafReader({ id, type }: TypeNode, streams: ColumnStreams): ValueReader {
  const { kind } = streams.stripe.encoding(id);
  const hasDictionary = kind === EncodingKind.DICTIONARY || kind === EncodingKind.DICTIONARY_V2;
  if (isBytes(type)) return hasDictionary ? dictionaryReader(type, streams) : directReader(type, streams);
  if (hasDictionary) throw corrupt(`column ${id} holds ${type.kind} values, but has a dictionary`);
  const read = fixedReader(type, streams);
  return (rows, validity) => fixedColumn(type, read(rows), validity);
}

function valueReader(node: TypeNode, streams: ColumnStreams, children: readonly ColumnReader[]): ValueReader {
  const { type } = node;
  switch (type.kind) {
    case 'struct':
      return (rows, validity) => {
        const columns = children.map((read) => read(rows));
        return structColumn(type, keptCount(rows), columns, validity);
      };
    case 'array':
    case 'map':
      return listReader(type, streams, children);
    case 'union':
      return unionReader(node, streams, children);
    default:
      return leafReader(node, streams);
  }
}

/** Opens a column's streams, given the readers of the columns inside it. */
export function columnReader(node: TypeNode, streams: ColumnStreams, children: readonly ColumnReader[]): ColumnReader {
  const present = streams.stripe.stream(node.id, StreamKind.PRESENT) && streams.booleans(StreamKind.PRESENT);
  const read = valueReader(node, streams, children);
  // Each column frees its scratch memory before the next starts, so that all work in the same cached bytes.
  return (parent) =>
    withScratch((scratch) => {
      const rows = present ? withPresent({ ...parent, scratch }, present) : { ...parent, scratch };
      return read(rows, copyValidity(rows));
    });
}
