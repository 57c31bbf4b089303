import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatSchema } from '../../../src/formats/batch/type-text.ts';
import { createWriter } from '../../../src/formats/files/create-writer.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { scalarRows } from '../../../src/testing/index.ts';
import { tempFolder } from '../../support/folders.ts';
import { range, utf8 } from '../../support/values.ts';
import {
  arbitraryBatches,
  arbitraryOptions,
  batchOf,
  chunksOf,
  footerOf,
  read,
  readBatches,
  readColumn,
  write,
} from './support.ts';

const scrambled = (index) => BigInt.asIntN(64, ((BigInt(index) * 0x9e3779b97f4a7c15n) ** 3n) >> 64n);

describe('what is written reads back exactly', () => {
  test('for any schema and options', () =>
    fc.assert(
      fc.asyncProperty(arbitraryBatches(), arbitraryOptions, async (batches, options) => {
        expect(await read(await write(batches, options))).toEqual(scalarRows(batches));
      }),
      { numRuns: 120 },
    ));

  test.each([1000, 100_000, 1_000_000])('from a local file, whose windows cut pages of %i bytes', async (pageBytes) => {
    const batch = batchOf('n BIGINT', range(200_000, scrambled));
    const path = join(tempFolder(), 'pages.parquet');
    writeFileSync(path, await write(batch, { pageBytes, pageRows: 1e6 }));
    expect(await readColumn(path)).toEqual(range(200_000, scrambled));
    expect(await readColumn(path, { offset: 150_000 })).toEqual(range(200_000, scrambled).slice(150_000));
  });

  test('from any row on', () =>
    fc.assert(
      fc.asyncProperty(arbitraryBatches(), arbitraryOptions, fc.nat(300), async (batches, options, offset) => {
        expect(await read(await write(batches, options), { offset })).toEqual(scalarRows(batches).slice(offset));
      }),
      { numRuns: 40 },
    ));

  test('for differences of every width', async () => {
    const values = range(65 * 300, (index) => BigInt.asIntN(Math.floor(index / 300), scrambled(index)));
    const batch = batchOf(
      'a BIGINT, b INT',
      values,
      values.map((value) => Number(BigInt.asIntN(32, value))),
    );
    expect(await read(await write(batch, { dictionary: false }))).toEqual(scalarRows([batch]));
  });

  test('across batches, pages and the end of a dictionary', async () => {
    const rows = 70_000;
    const key = (index) => (index < 20_000 ? index % 300 : index);
    const batch = batchOf(
      'a STRING, b DOUBLE, c ARRAY<STRING>',
      range(rows, (index) => (index % 7 === 0 ? null : utf8(`value ${key(index)}`))),
      range(rows, key),
      range(rows, (index) => range(index % 3, () => utf8(`item ${key(index)}`))),
    );
    const bytes = await write(batch, { pageRows: 9000, dictionaryBytes: 40_000 });
    for (const { encodings } of await chunksOf(bytes)) expect(encodings).toContain('RLE_DICTIONARY');
    expect((await chunksOf(bytes))[0].encodings).toContain('DELTA_LENGTH_BYTE_ARRAY');
    expect((await read(bytes)).join('\n')).toBe(scalarRows([batch]).join('\n'));
  });

  test('for pages that do not compress and are larger than a read', async () => {
    const noise = Uint8Array.from(range(5 << 20, () => Math.random() * 256));
    const values = [noise, ...range(5, (index) => noise.subarray(index * 9000, (index + 1) * 9000))];
    for (const pageVersion of [1, 2]) {
      const back = await readBatches(await write(batchOf('a BINARY', values), { pageRows: 1, pageVersion }));
      expect(Buffer.concat(back.map((batch) => batch.columns[0].data)).equals(Buffer.concat(values))).toBe(true);
    }
  });

  test('for integers whose deltas stop being smaller', async () => {
    const numbers = range(15_000, (index) => (index < 5000 ? BigInt(index) : scrambled(index)));
    const file = await write(batchOf('a BIGINT', numbers), { pageRows: 5000, dictionary: false });
    const [{ pageCounts }] = await chunksOf(file);
    expect(pageCounts.map(({ encoding, count }) => `${count} ${encoding}`)).toEqual([
      '1 DELTA_BINARY_PACKED',
      '2 PLAIN',
    ]);
    expect(await readColumn(file)).toEqual(numbers);
  });

  test('on several threads', async () => {
    const path = join(tempFolder(), 'large.parquet');
    const batch = batchOf(
      'a BIGINT, b STRING',
      range(50_000, scrambled),
      range(50_000, (index) => utf8(`kind ${index % 9}`)),
    );
    const writer = await createWriter(path, { threads: 2, rowGroupRows: 200_000, bloomFilterColumns: ['b'] });
    await writer.write(range(30, () => batch));
    await writer.close();
    let rows = 0;
    for await (const back of (await openFile(path)).scan({ threads: 2 })) {
      expect(scalarRows([back.slice(0, 5)])).toEqual(scalarRows([batch.slice(rows % 50_000, (rows % 50_000) + 5)]));
      rows += back.numRows;
    }
    expect(rows).toBe(1_500_000);
  });

  test('for no rows, and for a column of the null type', async () => {
    const empty = await write(batchOf('a INT, b ARRAY<STRING>', [], []));
    expect(formatSchema((await openFile(empty)).schema)).toBe('a int, b array<string>');
    expect(await read(empty)).toEqual([]);
    expect(await read(await write(batchOf('a VOID, b ARRAY<VOID>', [null], [[null]])))).toEqual([[null, [null]]]);
  });
});

describe('reading', () => {
  test('keeps dictionary-coded text coded, over one dictionary', async () => {
    const batches = await readBatches(
      await write(
        batchOf(
          'a STRING',
          range(80_000, (index) => utf8(`kind ${index % 3}`)),
        ),
      ),
    );
    expect(batches.map((batch) => batch.columns[0].layout)).toEqual(['dictionary', 'dictionary']);
    expect(batches[1].columns[0].dictionary).toBe(batches[0].columns[0].dictionary);
  });

  test('picks fields inside structs, arrays and maps', async () => {
    const schema = 's STRUCT<a:INT,b:INT>, l ARRAY<STRUCT<a:INT,b:INT>>, m MAP<INT,STRUCT<a:INT,b:INT>>';
    const bytes = await write(batchOf(schema, [[1, 2], null], [[[3, 4], null], []], [[[5, [6, 7]]], null]));
    expect(await read(bytes, { columns: ['m.a', 'l.b', 's.b'] })).toEqual([
      [[[5, [6]]], [[4], null], [2]],
      [null, [], null],
    ]);
    expect(await read(bytes, { columns: [] })).toEqual([[], []]);
    expect(await readColumn(bytes, {}, { schema: 's STRUCT<added:INT>' })).toEqual([[null], null]);
  });

  test('describes the file', async () => {
    const bytes = await write(batchOf('a DECIMAL(5,2), b ARRAY<STRING>', [150n, null, -1n], [[utf8('x')], [], null]), {
      rowGroupRows: 2,
      metadata: { origin: 'test' },
    });
    const file = await openFile(bytes);
    const { details, columns, sections } = await file.describe();
    expect(details).toMatchObject({ compression: 'snappy', pageIndex: true, bloomFilters: false });
    expect(columns).toMatchObject([
      { name: 'a', type: 'decimal(5,2)', statistics: { count: 3, nulls: 1, min: '-0.01', max: '1.50' } },
      { name: 'b.list.element', statistics: { nulls: 2, min: 'x' } },
    ]);
    expect(sections.map((section) => section.numRows)).toEqual([2, 1]);
    expect(Buffer.from(file.metadata.get('origin')).toString()).toBe('test');
  });
});

describe('writing', () => {
  const physicalTypes = async (bytes) => (await chunksOf(bytes)).map((chunk) => chunk.type);
  const YEAR_9999 = 253_402_300_799_000_000_000n;

  test("gives a table's files the types and encodings that Hive reads", async () => {
    const batch = batchOf('a DECIMAL(9,2), b DECIMAL(18,0), c TIMESTAMP', [1n], [2n], [3000n]);
    expect(await physicalTypes(await write(batch))).toEqual(['INT32', 'INT64', 'INT64']);
    const inTable = await write(batch, { properties: { 'parquet.compression': 'GZIP' } });
    expect(await physicalTypes(inTable)).toEqual(['FIXED_LEN_BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY', 'INT96']);
    expect((await chunksOf(inTable))[0]).toMatchObject({ codec: 'GZIP', encodings: ['RLE', 'PLAIN'] });
    const { keyValues } = await footerOf(inTable);
    expect(Object.fromEntries(keyValues.map(({ key, value }) => [key, Buffer.from(value).toString()]))).toEqual({
      'writer.time.zone': 'UTC',
      'writer.date.proleptic': 'true',
      'org.apache.spark.version': '3.1.0',
    });
  });

  test.each([
    ['micros', [YEAR_9999, -1000n]],
    ['nanos', [2n ** 63n - 1n, -(2n ** 63n)]],
    ['int96', [2n ** 63n]],
    ['int96', [-(2n ** 63n) - 1n]],
    ['int96', [YEAR_9999, 1n]],
  ])('stores timestamps as %s where that is the first to hold them', async (unit, values) => {
    const bytes = await write(batchOf('a TIMESTAMP, b TIMESTAMP WITH LOCAL TIME ZONE', values, values));
    const { logicalType } = (await footerOf(bytes)).schema[1];
    expect(Object.keys(logicalType?.timestamp.unit ?? { int96: {} })).toEqual([unit]);
    expect(formatSchema((await openFile(bytes)).schema)).toBe('a timestamp, b timestamp with local time zone');
    expect(await read(bytes)).toEqual(values.map((value) => [value, value]));
  });

  test.each([
    [{ timestampUnit: 'ms' }, [1000n], '1970-01-01 00:00:00.000001'],
    [{ timestampUnit: 'ns' }, [YEAR_9999], '9999-12-31 23:59:59'],
    [{ rowGroupRows: 1 }, [0n, 1n], '1970-01-01 00:00:00.000000001'],
  ])('refuses a timestamp that %o would alter', async (options, values, text) => {
    const failure = {
      code: 'INVALID_VALUE',
      message: expect.stringContaining(`column 'a': ${text} cannot be stored exactly`),
    };
    await expect(write(batchOf('a TIMESTAMP', values), options)).rejects.toMatchObject(failure);
  });

  test('keeps a dictionary only where it pays', async () => {
    const bytes = await write(
      batchOf(
        'a BIGINT, b BIGINT',
        range(9000, scrambled),
        range(9000, (index) => scrambled(index % 5)),
      ),
    );
    expect((await chunksOf(bytes)).map((chunk) => chunk.dictionaryPageOffset !== undefined)).toEqual([false, true]);
  });

  test('keeps a dictionary that pays only over many pages', async () => {
    const values = range(40_000, (index) => scrambled(Number(scrambled(index) & 0xffffffn) % 2500));
    const [chunk] = await chunksOf(await write(batchOf('a BIGINT', values), { pageRows: 1000 }));
    expect(chunk.compressedBytes).toBeLessThan(3 * values.length);
  });

  test('compresses the values that follow dictionary codes which did not compress', async () => {
    const key = (index) => (index < 8000 ? scrambled(index) & 255n : index);
    const values = range(24_000, (index) => utf8(`${'again '.repeat(10)}${key(index)}`));
    const [chunk] = await chunksOf(await write(batchOf('a STRING', values), { pageRows: 8000, dictionaryBytes: 100 }));
    expect(chunk.compressedBytes).toBeLessThan(chunk.uncompressedBytes / 4);
  });

  test('orders the bounds of text as unsigned bytes, and of decimals as signed numbers', async () => {
    const bytes = await write(
      batchOf('a STRING, b DECIMAL(29,2)', ['\u{1d403}', '\ufffd', 'a'].map(utf8), [-1234567n, 1n, 256n]),
    );
    const [text, decimal] = (await chunksOf(bytes)).map(({ statistics }) =>
      [statistics.min, statistics.max].map((bound) => Buffer.from(bound).toString('hex')),
    );
    expect(text).toEqual(['61', 'f09d9083']);
    expect(decimal).toEqual(['ffffffffffffffffffffed2979', '00000000000000000000000100']);
  });

  test('shortens long bounds to valid text, rounding the maximum up', async () => {
    const [{ statistics }] = await chunksOf(await write(batchOf('a STRING', [utf8(`a${'é'.repeat(99)}`)])));
    expect(Buffer.from(statistics.min).toString()).toBe(`a${'é'.repeat(31)}`);
    expect(Buffer.from(statistics.max).toString()).toBe(`a${'é'.repeat(30)}ê`);
    expect(statistics).toMatchObject({ isMinExact: false, isMaxExact: false });
  });

  test.each([
    ['a UNIONTYPE<INT>', [], {}, 'UNSUPPORTED', /'a', which is a uniontype<int>/],
    ['a MAP<INT,INT>', [[[null, 1]]], {}, 'INVALID_VALUE', /column 'a': .* map key that is NULL/],
    ['a INT', [], { compression: 'bzip2' }, 'INVALID_ARGUMENT', /compression must be one of snappy/],
    ['a INT', [], { properties: { 'parquet.page.size': 'big' } }, 'INVALID_ARGUMENT', /parquet.page.size must be/],
    ['a INT', [], { compressionLevel: 3 }, 'INVALID_ARGUMENT', /does not go with the compression 'snappy'/],
    ['a INT', [], { bloomFilterColumns: 'a, b' }, 'INVALID_ARGUMENT', /no column 'b'/],
  ])('refuses %s %j with %j', async (schema, values, options, code, message) => {
    await expect(write(batchOf(schema, values), options)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });
});
