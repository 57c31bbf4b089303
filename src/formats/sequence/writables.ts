// Hadoop's common Writables. Each stores its value as LazyBinary does, but for the fixed-width integers and lengths.

import type { Arena } from '../batch/arena.ts';
import { countValid } from '../batch/bitmap.ts';
import { asBytes, type BytesColumn, byteWidth, type Column, columnBytes } from '../batch/column.ts';
import { plainBytes } from '../batch/take.ts';
import { formatType } from '../batch/type-text.ts';
import {
  BIGINT,
  BINARY,
  BOOLEAN,
  type DataType,
  DOUBLE,
  FLOAT,
  INT,
  isText,
  SMALLINT,
  STRING,
  TINYINT,
  VOID,
} from '../batch/types.ts';
import type { ByteReader } from '../binary/byte-reader.ts';
import type { ByteWriter } from '../binary/byte-writer.ts';
import type { ColumnBuilder } from '../binary/column-builder.ts';
import { corrupt, SkepError } from '../errors.ts';
import { bareDecoder, bigEndianDecoder, type Decoder } from '../lazy-binary/decode.ts';
import type { Encoder } from '../lazy-binary/encode.ts';
import { decodeRanges, encodeRows } from '../lazy-binary/serde.ts';
import type { ByteRanges } from '../values/spans.ts';

const PACKAGE = 'org.apache.hadoop.io.';

export const TEXT_CLASS: string = `${PACKAGE}Text`;
export const BYTES_CLASS: string = `${PACKAGE}BytesWritable`;

/** The first class of each type is the one to write. */
const TYPES = new Map(
  Object.entries({
    Text: STRING,
    BytesWritable: BINARY,
    NullWritable: VOID,
    BooleanWritable: BOOLEAN,
    ByteWritable: TINYINT,
    ShortWritable: SMALLINT,
    IntWritable: INT,
    LongWritable: BIGINT,
    FloatWritable: FLOAT,
    DoubleWritable: DOUBLE,
    VIntWritable: INT,
    VLongWritable: BIGINT,
  }).map(([name, type]) => [PACKAGE + name, type]),
);

/** A class that skep does not know reads as its stored bytes. */
export function typeOfWritable(className: string): DataType {
  return TYPES.get(className) ?? BINARY;
}

export function writableOfType(type: DataType): string {
  const className = [...TYPES].find(([, known]) => known.kind === (isText(type) ? 'string' : type.kind))?.[0];
  if (className) return className;
  throw new SkepError('UNSUPPORTED', `no common Writable holds ${formatType(type)}`);
}

/** Moves past the length that starts a Text or a BytesWritable, which must span the rest. */
export function passLength(source: ByteReader, className: string): void {
  const length = className === TEXT_CLASS ? source.vint() : source.int32();
  if (length !== source.end - source.at) throw corrupt("a value's length is not that of its record");
}

export function decodeWritables(ranges: ByteRanges, className: string, arena: Arena): Column {
  const decoderOf = ([builder]: readonly ColumnBuilder[]): Decoder => {
    if (/\.(Int|Long)Writable$/.test(className) && TYPES.has(className))
      return bigEndianDecoder(builder, byteWidth(builder.type));
    const decode = bareDecoder(builder);
    if (className !== TEXT_CLASS && className !== BYTES_CLASS) return decode;
    return (source) => {
      passLength(source, className);
      decode(source);
    };
  };
  return decodeRanges(ranges, [typeOfWritable(className)], decoderOf, arena)[0];
}

function writableEncoder(column: Column, out: ByteWriter, arena: Arena): Encoder {
  if (column.type.kind === 'void') return () => {};
  if (countValid(column.validity, column.length) < column.length)
    throw new SkepError('INVALID_VALUE', 'a Writable cannot be NULL');
  if (column.layout === 'fixed') {
    const [bytes, width] = [asBytes(column.values), byteWidth(column.type)];
    return (row) => out.copyReversed(bytes, row * width, width);
  }
  const { offsets, data } = plainBytes(column as BytesColumn, arena);
  const isBinary = column.type.kind === 'binary';
  return (row) => {
    if (isBinary) out.int32(offsets[row + 1] - offsets[row]);
    else out.vlong(offsets[row + 1] - offsets[row]);
    out.copy(data, offsets[row], offsets[row + 1]);
  };
}

/** Each row as the Writable that `writableOfType` names. */
export function encodeWritables(column: Column, arena: Arena): BytesColumn {
  return encodeRows(
    column.length,
    columnBytes(column) + column.length,
    (out) => writableEncoder(column, out, arena),
    arena,
  );
}
