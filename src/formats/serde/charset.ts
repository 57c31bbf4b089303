// The `serialization.encoding` property, for SerDes whose records are text.

import { isAscii } from 'node:buffer';
import type { Arena } from '../batch/arena.ts';
import { asBuffer, type BytesColumn } from '../batch/column.ts';
import { columnFromScalars } from '../batch/scalar.ts';
import { BINARY } from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import { type ByteRanges, rangesOf } from '../values/spans.ts';
import { quoteText } from './records.ts';
import type { RecordDecoder, RecordEncoder, SerDe, SerDeOptions } from './serde.ts';

export interface EncodingOptions extends SerDeOptions {
  /** The character set of the records, such as `ISO-8859-1` or `Shift_JIS`. The default is UTF-8. */
  readonly encoding?: string;
}

interface Charset {
  toUtf8(record: Buffer): Uint8Array;
  fromUtf8(record: Buffer): Uint8Array;
}

type Decode = (bytes: Buffer) => string;

/** The library reads ASCII and some ISO 8859 sets as the Windows code pages that extend them. Java does not. */
function decoderOf(name: string, decode: Decode): Decode {
  if (/ascii/i.test(name)) return (bytes) => bytes.toString('latin1').replace(/[\x80-\xff]/g, '\ufffd');
  if (!/8859|latin/i.test(name)) return decode;
  const characters = Array.from({ length: 256 }, (_, byte) => decode(Buffer.of(byte)));
  return (bytes) => bytes.toString('latin1').replace(/[\xa0-\xff]/g, (byte) => characters[byte.charCodeAt(0)]);
}

async function loadCharset({ encoding, properties }: EncodingOptions): Promise<Charset | undefined> {
  const name: string = encoding ?? properties?.['serialization.encoding'] ?? 'UTF-8';
  if (/^utf-?8$/i.test(name)) return undefined;
  const { default: iconv } = await import('iconv-lite');
  // Lines are found before they are decoded, so their ends must be ASCII's.
  if (!iconv.encodingExists(name) || Buffer.from(iconv.encode('a+\n', name)).toString('latin1') !== 'a+\n') {
    throw new SkepError('UNSUPPORTED', `the encoding '${name}' is unknown, or is no superset of ASCII`);
  }
  const decode = decoderOf(name, (bytes) => iconv.decode(bytes, name));
  return {
    toUtf8: (record) => Buffer.from(decode(record)),
    fromUtf8(record) {
      const encoded = asBuffer(iconv.encode(record.toString(), name));
      if (record.equals(Buffer.from(decode(encoded)))) return encoded;
      throw new SkepError('INVALID_VALUE', `the row ${quoteText(record.toString())} cannot be written in ${name}`);
    },
  };
}

function convertRecords(
  { data, starts, ends }: ByteRanges,
  convert: (record: Buffer) => Uint8Array,
  arena: Arena,
): BytesColumn {
  const bytes = asBuffer(data);
  const records = Array.from(starts, (start, index) => {
    const record = bytes.subarray(start, ends[index]);
    return isAscii(record) ? record : convert(record);
  });
  return columnFromScalars(BINARY, records, arena) as BytesColumn;
}

function decodingFirst(decoder: RecordDecoder, { toUtf8 }: Charset): RecordDecoder {
  return {
    decode: (records, arena) => decoder.decode(rangesOf(convertRecords(records, toUtf8, arena)), arena),
    decodeLines: (text, mostRows, arena) => (isAscii(text) ? decoder.decodeLines?.(text, mostRows, arena) : undefined),
  };
}

function encodingAfter(encoder: RecordEncoder, { fromUtf8 }: Charset): RecordEncoder {
  return { encode: (batch, arena) => convertRecords(rangesOf(encoder.encode(batch, arena)), fromUtf8, arena) };
}

/** Lets an encoder of UTF-8 records write other character sets. */
export function encoderWithCharsets<Options extends EncodingOptions>(
  createEncoder: (options: Options) => RecordEncoder | Promise<RecordEncoder>,
): (options: Options) => Promise<RecordEncoder> {
  return async (options) => {
    const [encoder, charset] = await Promise.all([createEncoder(options), loadCharset(options)]);
    return charset ? encodingAfter(encoder, charset) : encoder;
  };
}

/** Lets a SerDe of UTF-8 records read and write other character sets. */
export function withCharsets<Options extends EncodingOptions>(serde: SerDe<Options>): SerDe<Options> {
  const { createDecoder, createEncoder } = serde;
  return {
    ...serde,
    async createDecoder(options, wanted) {
      const [decoder, charset] = await Promise.all([createDecoder(options, wanted), loadCharset(options)]);
      return charset ? decodingFirst(decoder, charset) : decoder;
    },
    createEncoder: createEncoder && encoderWithCharsets(createEncoder),
  };
}
