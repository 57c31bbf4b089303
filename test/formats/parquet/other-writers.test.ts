import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatSchema } from '../../../src/formats/batch/type-text.ts';
import { loadCodec } from '../../../src/formats/compression/codecs.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { range, utf8 } from '../../support/values.ts';
import {
  bytes,
  codesPage,
  dataPage,
  dictionaryPage,
  fileOf,
  INT32,
  int32s,
  int64s,
  levels,
  oneChunk,
  page,
  plainFile,
  prefixed,
  REPEATED,
  runs,
} from './hand-made.ts';
import { read, readColumn } from './support.ts';

const OPTIONAL = { ...INT32, repetition: 'OPTIONAL' };
const fixed = (typeLength, annotation) => ({ type: 'FIXED_LEN_BYTE_ARRAY', typeLength, ...annotation });
const schemaOf = async (file) => formatSchema((await openFile(file)).schema);

describe('types', () => {
  const decimal = (precision) => ({ convertedType: 'DECIMAL', precision, scale: 2 });

  test.each([
    ['smallint', { ...INT32, convertedType: 'UINT_8' }, int32s(255), 255],
    ['int', { ...INT32, convertedType: 'UINT_16' }, int32s(65_535), 65_535],
    ['bigint', { ...INT32, convertedType: 'UINT_32' }, int32s(-1), 2n ** 32n - 1n],
    ['decimal(20,0)', { type: 'INT64', convertedType: 'UINT_64' }, int64s(-1n), 2n ** 64n - 1n],
    ['float', fixed(2, { logicalType: { float16: {} } }), bytes(0x01, 0x80), -(2 ** -24)],
    ['string', { ...INT32, convertedType: 'TIME_MILLIS' }, int32s(3_723_004), utf8('01:02:03.004')],
    [
      'string',
      fixed(16, { logicalType: { uuid: {} } }),
      bytes(range(16)),
      utf8('00010203-0405-0607-0809-0a0b0c0d0e0f'),
    ],
    ['string', { type: 'BYTE_ARRAY', convertedType: 'ENUM' }, prefixed('RED'), utf8('RED')],
    [
      'struct<months:bigint,days:bigint,milliseconds:bigint>',
      fixed(12, { convertedType: 'INTERVAL' }),
      int32s(1, 2, -1),
      [1n, 2n, 2n ** 32n - 1n],
    ],
    ['timestamp with local time zone', { type: 'INT64', convertedType: 'TIMESTAMP_MILLIS' }, int64s(-1n), -1_000_000n],
    ['decimal(29,2)', { type: 'BYTE_ARRAY', ...decimal(29) }, prefixed(0xed, 0x29, 0x79), -1_234_567n],
    ['decimal(5,2)', fixed(20, decimal(5)), Buffer.alloc(20, 0xff), -1n],
    ['binary', { type: 'BYTE_ARRAY', logicalType: {} }, prefixed('?'), utf8('?')],
  ])('%s from %j', async (type, element, body, value) => {
    const file = plainFile(element, 1, body);
    expect(await schemaOf(file)).toBe(`x ${type}`);
    expect(await readColumn(file)).toEqual([value]);
  });

  test('a decimal of over 38 digits is refused only when it is read', async () => {
    const chunks = [{ pages: [dataPage(1, Buffer.alloc(20))] }, { pages: [dataPage(1, int32s(7))] }];
    const file = fileOf({ schema: [fixed(20, decimal(45)), { ...INT32, name: 'y' }], fields: 2, numRows: 1, chunks });
    expect(await read(file, { columns: ['y'] })).toEqual([[7]]);
    await expect(read(file)).rejects.toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringMatching(/'x'.*decimal\(45,2\)/),
    });
  });

  test.each(['time', 'timestamp'])('a %s in an unknown unit is refused', async (kind) => {
    const element = { type: 'INT64', logicalType: { [kind]: { isAdjustedToUtc: true, unit: {} } } };
    await expect(read(plainFile(element, 1, int64s(1n)))).rejects.toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringContaining('unit of time'),
    });
  });

  test('the encoding ALP is refused by name', async () => {
    const file = oneChunk({ type: 'DOUBLE' }, 1, [dataPage(1, int64s(1n), { encoding: '#10' })]);
    await expect(read(file)).rejects.toMatchObject({ code: 'UNSUPPORTED', message: expect.stringContaining('ALP') });
  });

  test('encryption is refused by name', async () => {
    const file = plainFile(INT32, 1, int32s(1), { metadata: { entry: { encryption: {} } } });
    const failure = { code: 'UNSUPPORTED', message: expect.stringContaining('encrypted') };
    await expect(read(file)).rejects.toMatchObject(failure);
    await expect(read(bytes(file.subarray(0, -1), 'E'))).rejects.toMatchObject(failure);
  });
});

describe('times', () => {
  const nanosOf = (text) => BigInt(Date.parse(`${text}Z`)) * 1_000_000n;
  const int96 = (julianDay, nanos) => bytes(int64s(nanos), int32s(julianDay));
  const NOON = 43_200_000_000_000n;
  const HIVE = { root: 'hive_schema', createdBy: 'parquet-mr version 1.8.1' };
  const spark = (version, ...markers) => ({
    keys: {
      'org.apache.spark.version': version,
      ...Object.fromEntries(markers.map((key) => [`org.apache.spark.${key}`, ''])),
    },
  });

  test('INT96 is exact in the year 9999, also from a dictionary', async () => {
    const last = int96(5_373_484, 86_399_999_999_999n);
    const file = oneChunk({ type: 'INT96' }, 2, [
      dictionaryPage(1, last),
      codesPage(1, bytes(1, runs(0))),
      dataPage(1, last),
    ]);
    expect(await readColumn(file)).toEqual(range(2, () => nanosOf('9999-12-31T23:59:59') + 999_999_999n));
  });

  test.each([
    [{}, {}, '2020-07-01T12:00'],
    [{}, { int96TimeZone: 'Asia/Tokyo' }, '2020-07-01T21:00'],
    [{ 'writer.time.zone': 'America/New_York' }, { int96TimeZone: 'Asia/Tokyo' }, '2020-07-01T08:00'],
  ])('INT96 with the keys %j and the options %j', async (keys, options, expected) => {
    const file = plainFile({ type: 'INT96' }, 1, int96(2_459_032, NOON), { ...HIVE, keys });
    expect(await readColumn(file, {}, options)).toEqual([nanosOf(expected)]);
  });

  // The Julian 1000-01-01 is the proleptic 1000-01-06.
  const DAY = Date.parse('1000-01-06') / 86_400_000;

  test.each([
    ['an unknown writer', {}, '06', '06'],
    ['Hive 2', HIVE, '01', '01'],
    ['Hive 3.1', { ...HIVE, keys: { 'writer.time.zone': 'UTC' } }, '06', '01'],
    ['Hive 4', { ...HIVE, keys: { 'writer.time.zone': 'UTC', 'writer.date.proleptic': 'false' } }, '01', '01'],
    ['Spark 2', spark('2.4.8'), '01', '01'],
    ['Spark 3.0', spark('3.0.1'), '06', '01'],
    ['Spark 3.5', spark('3.5.0'), '06', '06'],
    ['Spark 3.5 in legacy mode', spark('3.5.0', 'legacyDateTime', 'legacyINT96'), '01', '01'],
  ])('days before 1582 follow the calendar of %s', async (_, footer, dateDay, int96Day) => {
    const dates = plainFile({ ...INT32, convertedType: 'DATE' }, 1, int32s(DAY), footer);
    const times = plainFile({ type: 'INT96' }, 1, int96(DAY + 2_440_588, NOON), footer);
    expect(await readColumn(dates)).toEqual([Date.parse(`1000-01-${dateDay}`) / 86_400_000]);
    expect(await readColumn(times)).toEqual([nanosOf(`1000-01-${int96Day}T12:00`)]);
  });

  // What Spark 4.1 stores for the first midnight of the year 1, and what it reads back.
  test.each([
    ['UTC', true, -62_135_769_600n, -62_135_596_800n],
    ['America/Los_Angeles', true, -62_135_740_800n, -62_135_568_422n],
    ['Asia/Kolkata', true, -62_135_789_400n, -62_135_618_008n],
    ['Asia/Kolkata', false, -62_135_596_800n, -62_135_596_800n],
  ])('Spark’s legacy mode in %s, adjusted to UTC: %s', async (zone, isAdjustedToUtc, stored, seconds) => {
    const keys = { ...spark('4.1.2', 'legacyDateTime').keys, 'org.apache.spark.timeZone': zone };
    const logicalType = { timestamp: { isAdjustedToUtc, unit: { micros: {} } } };
    const file = plainFile({ type: 'INT64', logicalType }, 1, int64s(stored * 10n ** 6n), { keys });
    expect(await readColumn(file)).toEqual([seconds * 10n ** 9n]);
  });
});

describe('old lists and maps', () => {
  const LIST = { convertedType: 'LIST', numChildren: 1 };
  const group = (name, numChildren = 1) => ({ name, repetition: 'REPEATED', numChildren });
  const TWO_ITEMS = { pages: [dataPage(2, bytes(levels(0, 1), levels(1, 1), int32s(7, 8)))], numValues: 2 };

  test.each([
    ['a bare repeated field', [REPEATED], 'array<int>', [7, 8]],
    ['a repeated value in a list', [LIST, REPEATED], 'array<int>', [7, 8]],
    ['three levels under any names', [LIST, group('bag'), INT32], 'array<int>', [7, 8]],
    ['a group named array', [LIST, group('array'), INT32], 'array<struct<x:int>>', [[7], [8]]],
    ['a group named as a tuple', [LIST, group('x_tuple'), INT32], 'array<struct<x:int>>', [[7], [8]]],
    ['a map without values', [{ convertedType: 'MAP', numChildren: 1 }, group('map'), INT32], 'array<int>', [7, 8]],
    [
      'a map marked as its entries',
      [{ convertedType: 'MAP_KEY_VALUE', numChildren: 1 }, group('map', 2), INT32, INT32],
      'map<int,int>',
      [
        [7, 7],
        [8, 8],
      ],
    ],
  ])('%s', async (_, schema, type, value) => {
    const file = fileOf({ schema, numRows: 1, chunks: schema.filter((element) => element.type).map(() => TWO_ITEMS) });
    expect(await schemaOf(file)).toBe(`x ${type}`);
    expect(await readColumn(file)).toEqual([value]);
  });

  test('a row may go on in the next page', async () => {
    const pages = [TWO_ITEMS.pages[0], dataPage(2, bytes(levels(1, 0), levels(1, 0), int32s(9)))];
    expect(await readColumn(oneChunk(REPEATED, 2, pages, { numValues: 4 }))).toEqual([[7, 8, 9], []]);
    expect(await readColumn(oneChunk(REPEATED, 2, pages, { numValues: 4 }), { offset: 1 })).toEqual([[]]);
  });
});

describe('pages', () => {
  const CODED = [dictionaryPage(300, int32s(...range(300))), codesPage(2, bytes(9, 4, 0x2b, 0x01))];

  test.each([
    ['0', { dictionaryPageOffset: 0 }],
    ['missing', {}],
    ['given, while the data offset is 0', { dictionaryPageOffset: 4, dataPageOffset: 0 }],
  ])('the dictionary is found where its offset is %s', async (_, metadata) => {
    expect(await readColumn(oneChunk(INT32, 2, CODED, metadata))).toEqual([299, 299]);
  });

  test('early parquet-mr left a header out of the length of a chunk', async () => {
    const chunks = [{ pages: CODED, compressedBytes: bytes(...CODED).length - 12 }];
    expect(await readColumn(fileOf({ schema: [INT32], numRows: 2, chunks, createdBy: 'parquet-mr' }))).toEqual([
      299, 299,
    ]);
  });

  test('each page has its own encoding, in any order', async () => {
    const coded = codesPage(1, bytes(0, 2));
    const file = oneChunk({ type: 'BYTE_ARRAY' }, 3, [
      dictionaryPage(1, prefixed('a')),
      coded,
      dataPage(1, prefixed('b')),
      coded,
    ]);
    expect(await readColumn(file)).toEqual(['a', 'b', 'a'].map(utf8));
  });

  test('a packed run reads with or without its padding', async () => {
    for (const padding of [[], [0]]) {
      const file = oneChunk(INT32, 3, [
        dictionaryPage(3, int32s(5, 6, 7)),
        codesPage(3, bytes(2, 3, 0b00_01_10, padding)),
      ]);
      expect(await readColumn(file)).toEqual([7, 6, 5]);
    }
  });

  test('levels in the retired encoding have their highest bit first', async () => {
    const pages = [dataPage(3, bytes(0b10_01_00_00, int32s(7)), { definitionEncoding: 'BIT_PACKED' })];
    const file = fileOf({
      schema: [{ repetition: 'OPTIONAL', numChildren: 1 }, OPTIONAL],
      numRows: 3,
      chunks: [{ pages }],
    });
    expect(await readColumn(file)).toEqual([[7], [null], null]);
  });

  test('version 2 compresses only values, and may have none', async () => {
    const pageOf = (level, stored, valueBytes) => {
      const dataV2 = {
        numValues: 1,
        numNulls: 1 - level,
        numRows: 1,
        encoding: 'PLAIN',
        definitionBytes: 2,
        repetitionBytes: 0,
      };
      return page({ type: 'DATA_PAGE_V2', dataV2 }, bytes(runs(level), stored), 2 + valueBytes);
    };
    const pages = [pageOf(1, gzipSync(int32s(7)), 4), pageOf(0, [], 0), pageOf(0, gzipSync(''), 0)];
    expect(await readColumn(oneChunk(OPTIONAL, 3, pages, { codec: 'GZIP' }))).toEqual([7, null, null]);
  });

  test('a page may hold several gzip members', async () => {
    const pages = [dataPage(2, bytes(gzipSync(int32s(1)), gzipSync(int32s(2))), {}, 8)];
    expect(await readColumn(oneChunk(INT32, 2, pages, { codec: 'GZIP' }))).toEqual([1, 2]);
  });

  test("LZ4 is in Hadoop's frames, each of one or more blocks, or else raw", async () => {
    const codec = await loadCodec('lz4');
    const raw = (...values) => Buffer.from(codec.compress(int32s(...values)));
    const size = (byteLength) => int32s(byteLength).reverse();
    const block = (value) => bytes(size(raw(value).length), raw(value));
    const pages = [
      dataPage(3, bytes(size(8), block(1), block(2), size(4), block(3)), {}, 12),
      dataPage(2, raw(4, 5), {}, 8),
    ];
    expect(await readColumn(oneChunk(INT32, 5, pages, { codec: 'LZ4' }))).toEqual([1, 2, 3, 4, 5]);
  });

  test('raw LZO may start with a number as small as a frame does', async () => {
    const values = range(150);
    // Literals of 18 + 2 * 255 + 72 bytes, and the end marker.
    const raw = bytes(0, 0, 0, 72, int32s(...values), 0x11, 0, 0);
    const framed = bytes(int32s(raw.length, 600).reverse(), raw);
    const pages = [raw, framed].map((body) => dataPage(150, body, {}, 600));
    expect(await readColumn(oneChunk(INT32, 300, pages, { codec: 'LZO' }))).toEqual([...values, ...values]);
  });

  test('a chunk may have more than 32,767 pages, whose headers lie across reads', async () => {
    const file = oneChunk(
      INT32,
      33_000,
      range(33, (run) => bytes(...range(1000, (index) => dataPage(1, int32s(1000 * run + index))))),
    );
    expect((await readColumn(file, { limit: 5000 })).join()).toBe(range(5000).join());
    expect(await readColumn(file, { offset: 32_999 })).toEqual([32_999]);
  });
});

describe('levels of one bit', () => {
  const varint = (number) => (number < 0x80 ? [number] : [(number & 0x7f) | 0x80, ...varint(number >>> 7)]);
  const repeated = fc.tuple(fc.nat(1), fc.oneof(fc.nat(70), fc.nat(900))).map(([bit, length]) => ({
    stored: [...varint(2 * length), bit],
    bits: range(length, () => bit),
  }));
  const packed = fc.uint8Array({ minLength: 1, maxLength: 70, size: 'small' }).map((groups) => ({
    stored: [...varint(2 * groups.length + 1), ...groups],
    bits: range(8 * groups.length, (at) => (groups[at >> 3] >> (at & 7)) & 1),
  }));
  const fileOfPages = (pages) =>
    fileOf({
      schema: [OPTIONAL],
      numRows: pages.reduce((sum, { count }) => sum + count, 0),
      chunks: [{ pages: pages.map(({ count, body }) => dataPage(count, body)) }],
    });

  test('come in runs of any length, which pages and batches cut anywhere', () => {
    const pageOfRuns = fc.tuple(
      fc.array(fc.oneof(repeated, packed), { minLength: 1, maxLength: 60, size: 'max' }),
      fc.nat(7),
    );
    return fc.assert(
      fc.asyncProperty(fc.array(pageOfRuns, { minLength: 1, maxLength: 3 }), async (given) => {
        const expected = [];
        const pages = given.map(([list, padding]) => {
          const bits = list.flatMap((run) => run.bits).slice(0, -padding || undefined);
          const values = bits.map((bit, at) => (bit ? expected.length + at : null));
          expected.push(...values);
          const stored = prefixed(...list.map((run) => run.stored));
          return { count: bits.length, body: bytes(stored, int32s(...values.filter((value) => value !== null))) };
        });
        const rows = await read(fileOfPages(pages));
        expect(rows.flat()).toEqual(expected);
        expect((await read(fileOfPages(pages), { offset: 13 })).flat()).toEqual(expected.slice(13));
      }),
      { numRuns: 60 },
    );
  });

  test('are damaged if a run repeats a 2', async () => {
    const body = bytes(prefixed([4, 2], runs(...range(20, () => 0))), int32s(1, 2));
    await expect(read(fileOfPages([{ count: 22, body }]))).rejects.toThrow('levels of a page are damaged');
  });
});
