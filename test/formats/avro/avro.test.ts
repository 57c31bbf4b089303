// avsc's own encoder and decoder are the other implementation here.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import avsc from 'avsc';
import { expect, test } from 'vitest';
import { formatSchema, openFile } from '../../../src/formats/index.ts';
import { tempFolder } from '../../support/folders.ts';
import { writeBytes } from '../../support/formats.ts';

const record = (fields, name = 'row') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([key, type]) => ({ name: key, ...(type.field ?? { type }) })),
});
const fileOf = (schema, rows) =>
  buffer(Readable.from(rows).pipe(new avsc.streams.BlockEncoder(schema, { codec: 'deflate' })));
const read = async (bytes, options) => (await openFile(bytes, options)).scan().toArray();

const SUIT = { type: 'enum', name: 'suit', symbols: ['hearts', 'clubs'] };
const MIXED = record({
  suit: SUIT,
  pair: { type: 'fixed', name: 'pair', size: 2 },
  either: ['int', 'null', 'string'],
  price: { type: 'fixed', name: 'price', size: 3, logicalType: 'decimal', precision: 5, scale: 2 },
  at: { type: 'long', logicalType: 'timestamp-micros' },
  odd: { type: 'string', logicalType: 'date' },
});
const STORED = {
  suit: 'clubs',
  pair: Buffer.from('ab'),
  either: 'x',
  price: Buffer.from('ffff85', 'hex'),
  at: -1,
  odd: 'o',
};
const ROW = {
  ...STORED,
  pair: Uint8Array.of(97, 98),
  either: { tag: 1, value: 'x' },
  price: '-1.23',
  at: '1969-12-31 23:59:59.999999',
};

test('enums, fixed, unions and logical types read as Hive’s types', async () => {
  const bytes = await fileOf(MIXED, [STORED]);
  expect(formatSchema((await openFile(bytes)).schema)).toBe(
    'suit string, pair binary, either uniontype<int,string>, price decimal(5,2), at timestamp, odd string',
  );
  expect(await read(bytes)).toEqual([ROW]);
});

test('a given schema is written as it stands, and holds its values to it', async () => {
  const options = {
    format: 'avro',
    compression: 'none',
    avroSchema: MIXED,
    schema: (await openFile(await fileOf(MIXED, [STORED]))).schema,
  };
  const decoded = await Readable.from([await writeBytes([ROW], options)])
    .pipe(new avsc.streams.BlockDecoder())
    .toArray();
  expect(decoded.map((row) => ({ ...row }))).toEqual([STORED]);
  await expect(writeBytes([{ ...ROW, suit: 'cups' }], options)).rejects.toThrow(
    'column suit: the Avro schema cannot hold the symbol "cups"',
  );
  await expect(writeBytes([{ ...ROW, odd: null }], options)).rejects.toThrow(
    'column odd: the Avro schema cannot hold NULL',
  );
});

test('a reader’s schema resolves aliases, defaults, promotions and dropped fields', async () => {
  const written = record({
    old: 'int',
    gone: { type: 'map', values: { type: 'array', items: 'double' } },
    suit: SUIT,
    inner: record({ n: 'long' }, 'inner'),
  });
  const wanted = record({
    added: { field: { type: { type: 'array', items: 'string' }, default: ['d'] } },
    renamed: { field: { type: ['null', 'long'], aliases: ['old'] } },
    suit: { ...SUIT, symbols: ['hearts', 'other'], default: 'other' },
    inner: record({ n: 'double', flag: { field: { type: 'boolean', default: true } } }, 'inner'),
  });
  const bytes = await fileOf(written, [{ old: -7, gone: { k: [1.5] }, suit: 'clubs', inner: { n: -3 } }]);
  const properties = { 'avro.schema.literal': JSON.stringify(wanted) };
  expect(await read(bytes, { properties })).toEqual([
    { added: ['d'], renamed: -7n, suit: 'other', inner: { n: -3, flag: true } },
  ]);
  await expect(read(bytes, { avroSchema: record({ absent: 'int' }) })).rejects.toThrow(/no field absent/);
  await expect(read(bytes, { avroSchema: record({ old: 'string' }) })).rejects.toMatchObject({
    code: 'SCHEMA_MISMATCH',
  });
});

test('a type that contains itself is refused by name', async () => {
  const bytes = await fileOf(record({ next: ['null', 'row'] }), [{ next: null }]);
  await expect(openFile(bytes)).rejects.toThrow('the Avro type row contains itself');
});

test('a timestamp is never cut', async () => {
  const rows = [{ at: '2020-01-01 00:00:00.000001' }];
  expect(await read(await writeBytes(rows, { format: 'avro', schema: 'at timestamp' }))).toEqual(rows);
  const inTable = writeBytes(rows, { format: 'avro', schema: 'at timestamp', properties: {} });
  await expect(inTable).rejects.toThrow(/exactly in 3 decimal places/);
});

test('avro.schema.url names a local file', async () => {
  const path = join(tempFolder(), 'row.avsc');
  writeFileSync(path, JSON.stringify(record({ n: 'long' })));
  const bytes = await fileOf(record({ n: 'int', other: 'string' }), [{ n: 7, other: 'x' }]);
  const readWith = (url) => read(bytes, { properties: { 'avro.schema.url': url } });
  expect(await readWith(path)).toEqual([{ n: 7n }]);
  expect(await readWith(pathToFileURL(path).href)).toEqual([{ n: 7n }]);
  await expect(readWith(`${path}.gone`)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(readWith('hdfs:///row.avsc')).rejects.toMatchObject({ code: 'UNSUPPORTED' });
});

test('names that Java and Python write are read, though the specification forbids them', async () => {
  const inner = { ...record({ n: 'int' }, 'inner'), namespace: 'my_app' };
  const schema = record({ a_b: inner, x1: 'my_app.inner', __u0041: 'int' });
  const valid = await fileOf(schema, [{ a_b: { n: 1 }, x1: { n: 2 }, __u0041: 3 }]);
  const text = valid
    .toString('latin1')
    .replaceAll('my_app', 'my-app')
    .replace('"a_b"', '"a.b"')
    .replace('"x1"', '"1x"');
  expect(await read(Buffer.from(text, 'latin1'))).toEqual([{ 'a.b': { n: 1 }, '1x': { n: 2 }, __u0041: 3 }]);
  expect(await read(await writeBytes([{ größe: 1 }], { format: 'avro' }))).toEqual([{ größe: 1 }]);
  await expect(writeBytes([{ 'a b': 1 }], { format: 'avro' })).rejects.toMatchObject({ code: 'UNSUPPORTED' });
});
