import { Arena } from '../batch/arena.ts';
import { type BytesColumn, bytesColumn, type Column } from '../batch/column.ts';
import { BINARY, type DataType } from '../batch/types.ts';
import { ByteReader } from '../binary/byte-reader.ts';
import { ByteWriter } from '../binary/byte-writer.ts';
import { ColumnBuilder } from '../binary/column-builder.ts';
import type { SerDe } from '../serde/serde.ts';
import type { ByteRanges } from '../values/spans.ts';
import { type Decoder, fieldsDecoder } from './decode.ts';
import { type Encoder, fieldsEncoder } from './encode.ts';

/** Runs a decoder over each range, into columns of the given types. */
export function decodeRanges(
  { data, starts, ends }: ByteRanges,
  types: readonly DataType[],
  decoderOf: (builders: readonly ColumnBuilder[]) => Decoder,
  arena: Arena,
): Column[] {
  const work = new Arena();
  const builders = types.map((type) => new ColumnBuilder(type, starts.length, work));
  const decode = decoderOf(builders);
  const source = new ByteReader(data);
  for (let row = 0; row < starts.length; row++) {
    source.at = starts[row];
    source.end = ends[row];
    decode(source);
  }
  const columns = builders.map((builder) => builder.finish(arena));
  work.release();
  return columns;
}

/** Runs an encoder over each row, and gives what it wrote for each. */
export function encodeRows(
  numRows: number,
  expectedBytes: number,
  encoderOf: (out: ByteWriter) => Encoder,
  arena: Arena,
): BytesColumn {
  const out = new ByteWriter(arena, expectedBytes);
  const encode = encoderOf(out);
  const offsets = arena.int32(numRows + 1).fill(0, 0, 1);
  for (let row = 0; row < numRows; row++) {
    encode(row);
    offsets[row + 1] = out.length;
  }
  return bytesColumn(BINARY, offsets, out.written());
}

export const lazyBinarySerDe: SerDe = {
  createDecoder({ schema }, wanted) {
    // A field can be found only by passing those before it.
    const count = wanted.reduce((most, index) => Math.max(most, index + 1), 0);
    const types = schema.fields.slice(0, count).map((field) => field.type);
    return {
      decode(records, arena) {
        const columns = decodeRanges(records, types, fieldsDecoder, arena);
        return { numRows: records.starts.length, columns: wanted.map((index) => columns[index]) };
      },
    };
  },
  createEncoder: () => ({
    encode: (batch, arena) =>
      encodeRows(batch.numRows, batch.byteLength, (out) => fieldsEncoder(batch.columns, out, arena), arena),
  }),
};
