// Every way of storing rows that the suites over all formats go through, with what each can hold.

import fc from 'fast-check';
import { BytesOutput, createWriter, openFile } from '../../src/formats/index.ts';
import { ALL_KINDS, arbitraryScalar } from '../../src/testing/index.ts';

const without = (...kinds) => ALL_KINDS.filter((kind) => !kinds.includes(kind));
const isTime = (type) => type.kind === 'timestamp' || type.kind === 'instant';
const isBytes = (type) => ['string', 'char', 'varchar', 'binary'].includes(type.kind);

const microseconds = (type) =>
  isTime(type) ? arbitraryScalar(type).map((nanos) => nanos - (nanos % 1000n)) : undefined;
const notJustBefore1970 = (type) =>
  isTime(type) ? arbitraryScalar(type).filter((nanos) => nanos >= 0n || nanos <= -(10n ** 9n)) : undefined;
const notEmpty = (type) => (isBytes(type) ? arbitraryScalar(type).filter((bytes) => bytes.length > 0) : undefined);
const words = (type) => (isBytes(type) ? fc.stringMatching(/^[a-zé]$/).map((text) => Buffer.from(text)) : undefined);

const rcCodecs = ['none', 'deflate', 'gzip', 'snappy', 'lz4', 'zstd'];
const hadoopCodecs = [...rcCodecs, 'bzip2'];
const escaped = { escape: '\\', properties: { 'serialization.escape.crlf': 'true' } };

/**
 * `kinds` and `scalars` keep to what the format holds. With `mayRefuse`, there are values that it cannot tell from
 * others, such as an empty array of one empty string: writing one must be an error, never another value.
 */
export const FORMATS = {
  orc: { options: { format: 'orc' }, codecs: ['none', 'snappy', 'zlib', 'zstd', 'lz4'], scalars: notJustBefore1970 },
  parquet: {
    options: { format: 'parquet', properties: {} },
    codecs: ['none', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4'],
    kinds: without('union'),
    scalars: (type) => (type.kind === 'instant' ? microseconds(type) : undefined),
  },
  'arrow file': { options: { format: 'arrow' }, codecs: ['none', 'lz4', 'zstd'], scalars: microseconds },
  'arrow stream': { options: { format: 'arrow-stream' }, codecs: ['none', 'zstd'], scalars: microseconds },
  avro: {
    options: { format: 'avro', timestampUnit: 'us' },
    codecs: ['none', 'deflate', 'snappy', 'zstd', 'bzip2'],
    kinds: without('union'),
    scalars: microseconds,
    mayRefuse: true,
  },
  text: { options: { format: 'text', ...escaped }, codecs: hadoopCodecs, mayRefuse: true },
  'text, plain values': {
    options: { format: 'text' },
    codecs: ['none'],
    kinds: without('array', 'map', 'struct', 'union'),
    scalars: words,
  },
  'text, multi-delimit': {
    options: { format: 'text', serde: 'multi-delimit', properties: { 'field.delim': '||' } },
    codecs: ['none'],
    scalars: words,
    mayRefuse: true,
  },
  'text, open-csv': {
    options: { format: 'text', serde: 'open-csv' },
    codecs: ['none'],
    kinds: ['string'],
    mayRefuse: true,
  },
  'text, json': {
    options: { format: 'text', serde: 'json' },
    codecs: ['none'],
    kinds: without('union'),
    mayRefuse: true,
  },
  csv: { options: { format: 'csv' }, codecs: ['none', 'gzip'], kinds: without('union'), mayRefuse: true },
  tsv: { options: { format: 'tsv' }, codecs: ['none'], kinds: without('union'), mayRefuse: true },
  json: { options: { format: 'json' }, codecs: ['none'], kinds: without('union'), mayRefuse: true },
  jsonl: { options: { format: 'jsonl' }, codecs: ['none', 'zstd'], kinds: without('union'), mayRefuse: true },
  'sequencefile of text': { options: { format: 'sequencefile', ...escaped }, codecs: hadoopCodecs, mayRefuse: true },
  'sequencefile of LazyBinary': {
    options: { format: 'sequencefile', serde: 'lazy-binary' },
    codecs: hadoopCodecs,
    kinds: without('instant'),
  },
  'sequencefile by record': {
    options: { format: 'sequencefile', serde: 'lazy-binary', compressionType: 'record' },
    codecs: ['deflate', 'snappy'],
    kinds: without('instant'),
  },
  'rcfile of text': {
    options: { format: 'rcfile', serde: 'columnar', ...escaped },
    codecs: rcCodecs,
    mayRefuse: true,
  },
  'rcfile of LazyBinary': {
    options: { format: 'rcfile' },
    codecs: rcCodecs,
    kinds: without('instant'),
    scalars: notEmpty,
  },
};

export async function writeBytes(input, options) {
  const output = new BytesOutput();
  const writer = await createWriter(output, options);
  await writer.write(input);
  await writer.close();
  return output.toBytes();
}

export async function readBatches(location, options, scanOptions) {
  const batches = [];
  for await (const batch of (await openFile(location, options)).scan(scanOptions)) batches.push(batch);
  return batches;
}
