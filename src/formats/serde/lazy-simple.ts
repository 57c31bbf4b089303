// Hive's default SerDe: fields between delimiters, with one more delimiter for each level of nesting.

import type { Arena } from '../batch/arena.ts';
import type { BytesColumn, Column } from '../batch/column.ts';
import type { Field } from '../batch/types.ts';
import { errorAt } from '../errors.ts';
import { withScratch } from '../kernels/scratch.ts';
import { joinColumns, separated } from '../values/compose.ts';
import { type ByteRanges, loadSpans, type Spans } from '../values/spans.ts';
import { withCharsets } from './charset.ts';
import { type DelimitedOptions, delimitedSyntax } from './delimited-syntax.ts';
import { FieldReader } from './field-reader.ts';
import { FieldWriter } from './field-writer.ts';
import { findGrid, gridColumn } from './grid.ts';
import { decodedFields } from './records.ts';
import type { DecodedRecords, RecordDecoder, RecordEncoder, SerDe } from './serde.ts';

function readFields(
  reader: FieldReader,
  spans: readonly Spans[],
  fields: readonly Field[],
  numRows: number,
): DecodedRecords {
  const types = fields.map((field) => field.type);
  return decodedFields(reader.readColumns(spans, types, 1), spans, fields, numRows);
}

function createDecoder(options: DelimitedOptions, wanted: readonly number[]): RecordDecoder {
  const syntax = delimitedSyntax(options);
  const [delimiter] = syntax.separators;
  const fields = wanted.map((index) => options.schema.fields[index]);
  const width = wanted.reduce((most, index) => Math.max(most, index + 1), 0);
  const takesRest = syntax.lastColumnTakesRest && width === options.schema.fields.length;
  return {
    decode: (records, arena) =>
      withScratch((scratch) => {
        const reader = new FieldReader(syntax, scratch, arena);
        const all = reader.splitRecords(loadSpans(records, null, scratch), width, takesRest);
        const spans = wanted.map((index) => all[index]);
        return readFields(reader, spans, fields, records.starts.length);
      }),
    decodeLines: (text, mostRows, arena) =>
      withScratch((scratch) => {
        const grid = delimiter.length === 1 && findGrid(text, delimiter[0], syntax.escapeByte, scratch);
        if (!grid || grid.lines.count > mostRows || grid.width < width || (takesRest && grid.width > width))
          return undefined;
        const spans = wanted.map((index) => gridColumn(grid, index));
        return readFields(new FieldReader(syntax, scratch, arena), spans, fields, grid.lines.count);
      }),
  };
}

function writeField(
  writer: FieldWriter,
  { name }: Field,
  column: Column,
  around: readonly Uint8Array[],
  arena: Arena,
): BytesColumn {
  try {
    return writer.write(column, around, arena);
  } catch (error) {
    throw errorAt(`column '${name}'`, error);
  }
}

function createEncoder(options: DelimitedOptions): RecordEncoder {
  const syntax = delimitedSyntax(options);
  const writer = new FieldWriter(syntax);
  const { fields } = options.schema;
  const [delimiter] = syntax.separators;
  return {
    encode({ columns, numRows }, arena) {
      const texts = columns.map((column, index) => {
        const takesRest = syntax.lastColumnTakesRest && index === columns.length - 1;
        return writeField(writer, fields[index], column, takesRest ? [] : [delimiter], arena);
      });
      return joinColumns(separated(texts, delimiter), syntax, { length: numRows, validity: null }, arena);
    },
  };
}

export const lazySimpleSerDe: SerDe<DelimitedOptions> = withCharsets({ createDecoder, createEncoder });

/** One column's values with nothing between them, as a columnar file stores them. */
export interface LazySimpleFields {
  decode(values: ByteRanges, field: Field, arena: Arena): DecodedRecords;
  /** Nulls come out as the null text. */
  encode(column: Column, field: Field, arena: Arena): BytesColumn;
}

export function lazySimpleFields(options: DelimitedOptions): LazySimpleFields {
  const syntax = delimitedSyntax(options);
  let writer: FieldWriter | undefined;
  return {
    decode: (values, field, arena) =>
      withScratch((scratch) => {
        const spans = loadSpans(values, null, scratch);
        return readFields(new FieldReader(syntax, scratch, arena), [spans], [field], spans.count);
      }),
    encode(column, field, arena) {
      writer ??= new FieldWriter(syntax);
      const text = writeField(writer, field, column, [], arena);
      return text.validity ? joinColumns([{ text }], syntax, { length: text.length, validity: null }, arena) : text;
    },
  };
}
