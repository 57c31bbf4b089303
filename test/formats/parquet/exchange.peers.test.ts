import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSchema } from '../../../src/formats/batch/type-text.ts';
import { BIGINT, STRING } from '../../../src/formats/batch/types.ts';
import { call, column, literal } from '../../../src/formats/expression/build.ts';
import { printRows } from '../../../src/formats/values/print.ts';
import { arbitraryBatch, scalarRows } from '../../../src/testing/index.ts';
import { tempFolder } from '../../support/folders.ts';
import { hasHive, hasPython, hive } from '../../support/peers.ts';
import { range, utf8 } from '../../support/values.ts';
import { askPython, canonical } from './peer-rows.ts';
import { arbitraryBatches, arbitraryOptions, batchOf, countedRead, read, readBatches, write } from './support.ts';

/** Whole microseconds, which is all that DuckDB keeps of INT96. */
const scalars = ({ kind }) =>
  kind === 'timestamp' || kind === 'instant'
    ? fc.bigInt(-(10n ** 16n), 10n ** 17n).map((micros) => micros * 1000n)
    : undefined;

async function saved(path, batches, options) {
  writeFileSync(path, await write(batches, options));
  return path;
}

describe.skipIf(!hasPython)('PyArrow and DuckDB', () => {
  test('read any file that skep writes, and their filters lose no row of it', async () => {
    const folder = tempFolder();
    const cases = fc.sample(fc.tuple(arbitraryBatches({}, { scalars, minRows: 1 }), arbitraryOptions), 80);
    const paths = await Promise.all(
      cases.map(([batches, options], index) =>
        saved(join(folder, `${index}.parquet`), batches, {
          ...options,
          timestampUnit: index % 2 ? 'int96' : undefined,
        }),
      ),
    );
    const answers = await askPython(
      `
def lost_rows(path, table):
    duckdb.sql(f"create or replace table whole as from '{path}'")
    lost = []
    for name, values in zip(table.column_names, table.columns):
        if pa.types.is_nested(values.type): continue
        for operator, compute in [('=', pc.equal), ('<=', pc.less_equal), ('>=', pc.greater_equal)]:
            # DuckDB 1.5 asks any writer's bloom filter for a binary value's text, and so loses rows.
            if operator == '=' and pa.types.is_binary(values.type): continue
            for row in {0, len(values) // 2}:
                text, = duckdb.sql(f'select {name}::varchar from whole offset {row} limit 1').fetchone()
                if text is None: continue
                condition = f'{name} {operator} ?::varchar::{duckdb.table("whole")[name].types[0]}'
                counts = {duckdb.execute(f'select count(*) from {source} where {condition}', [text]).fetchone() for source in ['whole', f"'{path}'"]}
                kept = pq.read_table(path, filters=compute(pc.field(name), values[row]), coerce_int96_timestamp_unit='us')
                if len(counts) > 1 or len(kept) != len(table.filter(compute(values, values[row]))): lost.append([name, operator, text])
    return lost

def examine(path):
    table = pq.read_table(path, coerce_int96_timestamp_unit='us', page_checksum_verification=True)
    return {'arrow': rows(table), 'duck': rows(duckdb.sql(f"from '{path}'").to_arrow_table()), 'lost': lost_rows(path, table)}

answer([examine(path) for path in sys.argv[1:]])`,
      ...paths,
    );
    for (const [index, [batches]] of cases.entries()) {
      const expected = canonical(scalarRows(batches));
      expect(answers[index]).toEqual({ arrow: expected, duck: expected, lost: [] });
    }
  });

  test("read skep's nanoseconds and large pages, and DuckDB uses its bloom filters", async () => {
    const rows = 40_000;
    const batch = batchOf(
      'id BIGINT, name STRING, noise DOUBLE, at TIMESTAMP, scattered BIGINT',
      range(rows, (index) => BigInt(2 * index)),
      range(rows, (index) => utf8('name '.repeat(index % 20) + 2 * index)),
      range(rows, Math.random),
      range(rows, (index) => BigInt(index) ** 4n - 10n ** 18n),
      // Deltas pay only in its first pages.
      range(rows, (index) => (index < 10_000 ? BigInt(index) : BigInt.asIntN(64, BigInt(index) ** 31n / 7n))),
    );
    const path = await saved(join(tempFolder(), 'large.parquet'), batch, {
      pageRows: 5000,
      bloomFilterColumns: ['id', 'name'],
    });
    const result = await askPython(
      `
path = sys.argv[1]
excludes = lambda name, value: duckdb.execute('select bloom_filter_excludes from parquet_bloom_probe(?, ?, ?)', [path, name, value]).fetchone()[0]
name = lambda i: 'name ' * (i % 20) + str(2 * i)
answer({'arrow': rows(pq.read_table(path)), 'duck': rows(duckdb.sql(f"from '{path}'").to_arrow_table()),
        'present': sum(excludes('id', 2 * i) + excludes('name', name(i)) for i in range(50)),
        'absent': sum(excludes('id', 2 * i + 1) + excludes('name', name(i) + 'x') for i in range(50))})`,
      path,
    );
    const expected = canonical(scalarRows([batch])).join('\n');
    expect([result.arrow.join('\n') === expected, result.duck.join('\n') === expected]).toEqual([true, true]);
    expect(result.present).toBe(0);
    expect(result.absent).toBeGreaterThan(90);
  });

  test('write every encoding and type so that skep reads the same', async () => {
    const expected = await askPython(
      `
import random, uuid
random.seed(1)
N, folder = 1500, sys.argv[1]
def column(make, type): return pa.array([None if random.random() < 0.2 else make(i) for i in range(N)], type)
bits = lambda width: lambda i: random.getrandbits(1 + i * (width - 1) // N)
signed = lambda width: lambda i: random.choice([1, -1]) * bits(width - 1)(i)
text = lambda i: f'prefix {i // 9} ' * (i % 9)
scaled = lambda width: lambda i: decimal.Decimal(signed(width)(i)).scaleb(-2)
columns = {
    **{f'i{w}': column(signed(w), f'int{w}') for w in [8, 16, 32, 64]},
    **{f'u{w}': column(bits(w), f'uint{w}') for w in [8, 16, 32, 64]},
    **{f't{unit}': column(signed(45), pa.timestamp(unit)) for unit in ['ms', 'us', 'ns']},
    'clock': column(bits(26), pa.time32('ms')), 'fine_clock': column(bits(46), pa.time64('ns')),
    **{f'f{w}': column(lambda i: random.random(), pa.float64()).cast(f'float{w}') for w in [16, 32, 64]},
    **{f'd{p}': column(scaled(3 * p), pa.decimal128(p, 2)) for p in [2, 7, 12, 18, 19, 25, 38]},
    'flag': column(lambda i: i % 50 > 7, pa.bool_()), 'text': column(text, pa.string()),
    'fixed': column(lambda i: random.randbytes(5), pa.binary(5)),
    'id': column(lambda i: random.randbytes(16), pa.binary(16)).cast(pa.uuid()),
    'nested': column(lambda i: [{'a': [1] * (i % 3), 'b': text(i)}, None] * (i % 4), pa.list_(pa.struct({'a': pa.list_(pa.int32()), 'b': pa.string()}))),
}
table = pa.table(columns)
def encodings(by_type):
    pq.write_table(table, f'{folder}/probe')
    leaves = pq.ParquetFile(f'{folder}/probe').schema
    return dict(use_dictionary=False, column_encoding={leaf.path: by_type[leaf.physical_type] for leaf in leaves if leaf.physical_type in by_type})
ways = [
    dict(dictionary_pagesize_limit=500, compression='brotli', write_page_checksum=True),
    dict(use_dictionary=False, data_page_version='2.0', compression='lz4', store_decimal_as_integer=True),
    encodings(dict.fromkeys(['INT32', 'INT64', 'FLOAT', 'DOUBLE', 'FIXED_LEN_BYTE_ARRAY'], 'BYTE_STREAM_SPLIT') | {'BYTE_ARRAY': 'DELTA_LENGTH_BYTE_ARRAY'}),
    encodings(dict.fromkeys(['INT32', 'INT64'], 'DELTA_BINARY_PACKED') | dict.fromkeys(['BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY'], 'DELTA_BYTE_ARRAY') | {'BOOLEAN': 'RLE'}),
]
paths = [f'{folder}/{index}' for index in range(len(ways))]
for path, way in zip(paths, ways): pq.write_table(table, path, data_page_size=900, write_batch_size=100, write_page_index=True, **way)
answer({'paths': paths, 'rows': rows(table)})`,
      tempFolder(),
    );
    for (const path of expected.paths) {
      expect(canonical(await read(path))).toEqual(expected.rows);
      expect(canonical(await read(path, { offset: 1234 }))).toEqual(expected.rows.slice(1234));
    }
  });

  test("skep uses DuckDB's bloom filters", async () => {
    const path = join(tempFolder(), 'duck.parquet');
    const query = "select i % 999 * 2 id, repeat('long', i % 999 % 30) || id as name, random() from range(50000) t(i)";
    await askPython(`duckdb.sql(f"copy (${query}) to '{sys.argv[1]}'"); answer(None)`, path);
    const file = readFileSync(path);
    const scan = (name, type, value) =>
      countedRead(file, { where: call('=', [column(name, type), literal(type, value)]) });
    expect((await scan('id', BIGINT, 58n)).rows).toHaveLength(51);
    expect((await scan('name', STRING, utf8(`${'long'.repeat(29)}58`))).rows).toHaveLength(51);
    expect((await scan('id', BIGINT, 59n)).fetched).toBeLessThan(file.length / 20);
    expect((await scan('name', STRING, utf8('long59'))).fetched).toBeLessThan(file.length / 20);
  });
});

describe.skipIf(!hasHive)('Hive', () => {
  test("reads a table's files in each codec and page version, also through a filter", async () => {
    const columns = `id INT, ti TINYINT, si SMALLINT, bi BIGINT, f FLOAT, d DOUBLE, small DECIMAL(9,2), medium DECIMAL(18,4),
      large DECIMAL(38,10), b BOOLEAN, s STRING, c CHAR(6), v VARCHAR(8), dt DATE, ts TIMESTAMP, a ARRAY<ARRAY<INT>>,
      m MAP<STRING,BIGINT>, st STRUCT<x:INT,y:ARRAY<STRING>>`;
    // Older Java prints some floats with extra digits, and Hive 2 has its own calendar before 1582.
    const tame = ({ kind }) =>
      ({
        float: fc.integer({ min: -999, max: 999 }).map((quarters) => quarters / 4),
        double: fc.integer({ min: -999, max: 999 }).map((eighths) => eighths / 8),
        date: fc.integer({ min: -100_000, max: 2_000_000 }),
        timestamp: fc.bigInt(-(10n ** 18n), 10n ** 20n),
        ...Object.fromEntries(
          ['string', 'char', 'varchar'].map((text) => [text, fc.stringMatching(/^[a-c]{1,4}$/).map(utf8)]),
        ),
        map: fc.array(fc.tuple(fc.constant(utf8('key')), fc.option(fc.bigInt(-9n, 9n))), { maxLength: 1 }),
      })[kind];
    const ways = [
      ...['SNAPPY', 'GZIP', 'ZSTD', 'LZ4_RAW', 'UNCOMPRESSED'].map((codec) => ({ 'parquet.compression': codec })),
      { 'parquet.writer.version': 'v2', 'parquet.bloom.filter.enabled': 'true' },
    ];
    const batches = fc.sample(arbitraryBatch(parseSchema(columns), { minRows: 100, scalars: tame }), ways.length);
    const folder = join(tempFolder(), 'table');
    mkdirSync(folder);
    for (const [index, properties] of ways.entries())
      await saved(join(folder, `${index}`), batches[index], { properties, pageRows: 40 });

    const rows = scalarRows(batches);
    const count = (passes) => rows.filter(passes).length;
    const { 0: id, 10: text } = rows.find((row) => row[0] !== null && row[10] !== null);
    const printed = await hive(`CREATE EXTERNAL TABLE t (${columns}) STORED AS PARQUET LOCATION '${folder}';
      SELECT * FROM t; SET hive.optimize.index.filter=true;
      SELECT 'id' FROM t WHERE id = ${id}; SELECT 'above' FROM t WHERE id > 1000;
      SELECT 'text' FROM t WHERE s = '${Buffer.from(text)}'; SELECT 'null' FROM t WHERE bi IS NULL;`);
    expect(printed).toBe(
      Buffer.concat(batches.map((batch) => printRows(batch, batch.arena))).toString() +
        'id\n'.repeat(count((row) => row[0] === id)) +
        'above\n'.repeat(count((row) => row[0] > 1000)) +
        'text\n'.repeat(count((row) => row[10] !== null && Buffer.compare(row[10], text) === 0)) +
        'null\n'.repeat(count((row) => row[3] === null)),
    );
  });

  test('writes days before 1582 that skep shows as the same days', async () => {
    const folder = join(tempFolder(), 'table');
    const printed = await hive(`CREATE EXTERNAL TABLE t (d DATE, ts TIMESTAMP) STORED AS PARQUET LOCATION '${folder}';
      INSERT INTO t VALUES ('1000-01-01', '1000-01-01 12:00:00.5'), ('0001-01-01', '0001-01-01 00:00:00');
      SELECT * FROM t;`);
    const [batch] = await readBatches(join(folder, '000000_0'));
    expect(printed).toContain('1000-01-01\t1000-01-01 12:00:00.5');
    expect(Buffer.from(printRows(batch, batch.arena)).toString()).toBe(printed);
  });
});
