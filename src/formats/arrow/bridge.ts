// `skep/arrow`: batches to and from the apache-arrow package. Buffers that are laid out alike are shared.

import * as arrow from 'apache-arrow';
import { Arena } from '../batch/arena.ts';
import type { Batch } from '../batch/batch.ts';
import { bitmapBytes, copyBits } from '../batch/bitmap.ts';
import { asBytes } from '../batch/column.ts';
import type { TimestampUnit } from '../time/ticks.ts';
import { exportColumn, fieldOf } from './export.ts';
import type { ArrowArray, ArrowField } from './field.ts';
import { FlatTable } from './flat.ts';
import { viewAs } from './import-values.ts';
import { END_OF_STREAM, frameMessage, MessageKind } from './messages.ts';
import { importBatch, schemaOf } from './reader.ts';
import { readSchema, schemaTable } from './schema.ts';

const importedDictionaries = new WeakMap<arrow.Vector, ArrowArray[]>();

function toData(type: arrow.DataType, { length, validity, buffers, children }: ArrowArray, arena: Arena): arrow.Data {
  const { DataType, BufferType } = arrow;
  const hasOffsets = DataType.isUtf8(type) || DataType.isBinary(type) || DataType.isList(type) || DataType.isMap(type);
  const [offsets, values] = hasOffsets ? buffers : [undefined, buffers[0]];
  const { ArrayType } = type;
  const typed =
    values && ArrayType !== Array
      ? viewAs(ArrayType, values, values.length / ArrayType.BYTES_PER_ELEMENT, arena)
      : undefined;
  const views = {
    [BufferType.OFFSET]: offsets && viewAs(Int32Array, offsets, length + 1, arena),
    [DataType.isUnion(type) ? BufferType.TYPE : BufferType.DATA]: typed,
    [BufferType.VALIDITY]: validity ?? undefined,
  };
  const childData = children.map((child, index) => toData(type.children[index].type, child, arena));
  return new arrow.Data(type, 0, length, DataType.isNull(type) ? length : validity ? -1 : 0, views, childData);
}

/**
 * One or more batches of one schema as an Arrow table, which shares their memory: do not release them while it is in
 * use. Timestamps are in microseconds, or nanoseconds where they need them.
 */
export function toArrow(
  input: Batch | readonly Batch[],
  options: { readonly timestampUnit?: TimestampUnit } = {},
): arrow.Table {
  const batches = [input].flat();
  const fields = (batches[0]?.schema.fields ?? []).map((field, index) =>
    fieldOf(
      field,
      batches.map((batch) => batch.columns[index]),
      options.timestampUnit,
    ),
  );
  // A schema passes most simply as the message that both sides already read and write.
  const message = frameMessage(MessageKind.schema, schemaTable({ fields, metadata: new Map() }), 0);
  const { schema } = arrow.tableFromIPC(Buffer.concat([message, END_OF_STREAM]));
  const recordBatches = batches.map(({ columns, numRows }) => {
    const arena = new Arena();
    const children = columns.map((column, index) => exportColumn(column, fields[index], arena));
    const root = { length: numRows, validity: null, buffers: [], children };
    return new arrow.RecordBatch(
      schema,
      toData(new arrow.Struct(schema.fields), root, arena) as arrow.Data<arrow.Struct>,
    );
  });
  return new arrow.Table(schema, recordBatches);
}

/** A slice of apache-arrow's moves its other buffers, but only notes an offset for its bitmaps. */
function bitsOf(bits: Uint8Array, { offset, length }: arrow.Data): Uint8Array {
  const moved = new Uint8Array(bitmapBytes(length));
  copyBits(bits, offset, moved, 0, length);
  return moved;
}

function dictionaryOf(vector: arrow.Vector): ArrowArray[] {
  const pieces = importedDictionaries.get(vector) ?? vector.data.map(fromData);
  importedDictionaries.set(vector, pieces);
  return pieces;
}

function fromData(data: arrow.Data): ArrowArray {
  const { type, typeIds, valueOffsets, values, nullBitmap } = data;
  const views = [
    typeIds,
    valueOffsets,
    arrow.DataType.isBool(type) ? bitsOf(values, data) : values,
    ...data.variadicBuffers,
  ];
  return {
    length: data.length,
    validity: nullBitmap?.length && data.nullCount > 0 ? bitsOf(nullBitmap, data) : null,
    buffers: views.filter((view) => view !== undefined).map(asBytes),
    children: data.children.map(fromData),
    dictionary: data.dictionary && dictionaryOf(data.dictionary),
  };
}

function fieldsOf(schema: arrow.Schema): readonly ArrowField[] {
  const message = FlatTable.root(arrow.tableToIPC(new arrow.Table(schema), 'stream').subarray(END_OF_STREAM.length));
  return readSchema(message.table(2) as FlatTable).fields;
}

/** The record batches of an Arrow table as skep's, which share their memory. */
export function fromArrow(input: arrow.Table | arrow.RecordBatch): Batch[] {
  const fields = fieldsOf(input.schema);
  const schema = schemaOf(fields);
  return ('batches' in input ? input.batches : [input]).map(({ data }) =>
    importBatch(fields, schema, fromData(data), new Arena()),
  );
}
