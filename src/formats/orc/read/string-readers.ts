// Text and binary columns.

import { Arena } from '../../batch/arena.ts';
import type { Validity } from '../../batch/bitmap.ts';
import { type BytesColumn, bytesColumn, type Column, dictionaryColumn } from '../../batch/column.ts';
import type { DataType } from '../../batch/types.ts';
import { orcKernels } from '../../kernels/orc-read.ts';
import { copyBytesOut, copyOut, withScratch } from '../../kernels/scratch.ts';
import { StreamKind } from '../constants.ts';
import { MOST_TRUSTED_BYTES } from './byte-stream.ts';
import { allValid, copyOffsets, keep, keptCount, type Rows, readLengths, spread, toOffsets } from './rows.ts';
import type { ColumnStreams } from './span.ts';

const { DATA, DICTIONARY_DATA, LENGTH } = StreamKind;

function withoutPadding(type: DataType, offsets: number, data: number, rows: Rows, validity: Validity): BytesColumn {
  const { scratch } = rows;
  const count = keptCount(rows);
  const address = scratch.allocate(8 * count);
  const lengths = scratch.allocate(4 * count);
  orcKernels().trimmedRanges(offsets, data, count, address, lengths);
  const trimmed = toOffsets(lengths, count, scratch);
  const bytes = keep(data, 1, { kept: { address, count, length: trimmed.total }, scratch });
  return bytesColumn(
    type,
    copyOffsets(trimmed.address, rows),
    copyBytesOut(bytes, trimmed.total, rows.arena),
    validity,
  );
}

export function directReader(
  type: DataType,
  streams: ColumnStreams,
  dataKind: number = DATA,
): (rows: Rows, validity: Validity) => BytesColumn {
  const data = streams.raw(dataKind);
  const lengths = streams.integers(LENGTH, 4, 'unsigned');
  return (rows, validity) => {
    const { offsets, inner } = readLengths(lengths, rows);
    if (type.kind === 'char')
      return withoutPadding(type, offsets, keep(data.take(inner.count), 1, inner), rows, validity);
    let bytes: Uint8Array;
    if (inner.kept || inner.count > MOST_TRUSTED_BYTES) {
      bytes = copyBytesOut(keep(data.take(inner.count), 1, inner), keptCount(inner), rows.arena);
    } else {
      bytes = rows.arena.bytes(inner.count);
      data.copyTo(bytes);
    }
    return bytesColumn(type, copyOffsets(offsets, rows), bytes, validity);
  };
}

/** A dictionary outlives every batch, so it moves out of recycled memory. It is never empty, since nulls have a code. */
function readDictionary(read: ReturnType<typeof directReader>, size: number): BytesColumn {
  const arena = new Arena();
  const { type, offsets, data } = withScratch((scratch) =>
    read(allValid(size, { kept: undefined, scratch, arena }), null),
  );
  const dictionary = bytesColumn(type, size > 0 ? offsets.slice() : new Int32Array(2), data.slice());
  arena.release();
  return dictionary;
}

export function dictionaryReader(type: DataType, streams: ColumnStreams): (rows: Rows, validity: Validity) => Column {
  const { stripe, id } = streams;
  const size = stripe.encoding(id).dictionarySize ?? 0;
  const data = streams.integers(DATA, 4, 'unsigned');
  const entries = stripe.dictionaries.get(id) ?? directReader(type, streams.whole(), DICTIONARY_DATA);
  return (rows, validity) => {
    const dictionary =
      typeof entries === 'function' ? (stripe.dictionaries.get(id) ?? readDictionary(entries, size)) : entries;
    stripe.dictionaries.set(id, dictionary);
    const dense = data.read(rows.validCount, rows.scratch);
    if (!orcKernels().allBelow(dense, rows.validCount, 4, size))
      throw data.stream.damaged('refers past its dictionary');
    const codes = copyOut(keep(spread(dense, 4, rows), 4, rows), rows.arena.int32(keptCount(rows)));
    return dictionaryColumn(type, codes, dictionary, validity);
  };
}
