import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { parseSchema } from '../../../src/formats/batch/type-text.ts';
import { createWriter } from '../../../src/formats/files/create-writer.ts';
import { batchFromRows } from '../../../src/formats/rows/from-rows.ts';
import { printRows } from '../../../src/formats/values/print.ts';
import { tempFolder } from '../../support/folders.ts';
import { hasHive, hasPython, hive, python } from '../../support/peers.ts';

const SERDE = 'org.apache.hadoop.hive.serde2';
const TYPED = `i BIGINT, f FLOAT, d DOUBLE, m DECIMAL(30,4), b BOOLEAN, c CHAR(3), dt DATE, ts TIMESTAMP, bin BINARY,
  a ARRAY<STRUCT<x:INT,y:STRING>>, kv MAP<STRING,ARRAY<DECIMAL(4,2)>>, u UNIONTYPE<INT,STRING>`;
const typedRows = [
  {
    ...{ i: -(2n ** 63n), f: 0.1, d: 1e21, m: '-12345678901234567890.5', b: true, c: 'ñ', dt: '1600-02-29' },
    ...{ ts: '1969-12-31 23:59:58.000000001', bin: Buffer.from('bytes'), a: [{ x: 1, y: '' }, null, {}] },
    ...{ kv: new Map([['🐝', ['1.5', null]]]), u: { tag: 1, value: 'x' } },
  },
  { a: [], kv: new Map() },
];
const PAIR = 'a STRING, b STRING';
const manyRows = Array.from({ length: 20_000 }, (_, n) => ({ a: `row ${n}`, b: 'padding' }));

const TABLES = [
  { schema: TYPED, rows: typedRows },
  {
    schema: 's STRING, a ARRAY<STRING>',
    rows: [{ s: 'nil', a: ['a,b\\', '\r\n\x02', 'nil', null] }, { s: '\\N' }],
    properties: {
      'field.delim': ',',
      'escape.delim': '\\',
      'serialization.escape.crlf': 'true',
      'serialization.null.format': 'nil',
    },
  },
  { schema: PAIR, rows: [{ a: 'Größe' }], properties: { 'serialization.encoding': 'ISO-8859-1' } },
  {
    schema: PAIR,
    rows: [{ a: 'x', b: 'y' }],
    properties: { 'skip.header.line.count': '2', 'skip.footer.line.count': '1' },
  },
  { schema: PAIR, rows: [{ a: 'say "a,b"', b: 'c:\\dir\\' }, { a: '' }, {}], serde: `${SERDE}.OpenCSVSerde` },
  {
    schema: PAIR,
    rows: [{ a: 'a~|!b', b: '~' }],
    serde: `${SERDE}.OpenCSVSerde`,
    properties: { separatorChar: '|', quoteChar: '~', escapeChar: '!' },
  },
  // A header makes a stream of its own, so these files hold several. This Hive has no zstd, so PyArrow reads that.
  ...['gz', 'deflate', 'bz2', 'snappy', 'lz4'].map((extension) => ({
    schema: PAIR,
    rows: manyRows,
    extension,
    properties: { 'skip.header.line.count': '1' },
  })),
];

async function writeTable({ schema, rows, serde, properties = {}, extension = 'txt' }, index) {
  const folder = tempFolder();
  const writer = await createWriter(join(folder, `rows.${extension}`), { format: 'text', schema, serde, properties });
  await writer.write(rows);
  await writer.close();
  const pairs = Object.entries({ ...properties, comment: '' }).map(
    ([key, value]) => `'${key}'=${JSON.stringify(value)}`,
  );
  return `CREATE EXTERNAL TABLE t${index} (${schema}) ROW FORMAT SERDE '${serde ?? `${SERDE}.lazy.LazySimpleSerDe`}'
    LOCATION '${folder}' TBLPROPERTIES (${pairs}); SELECT * FROM t${index};`;
}

describe.skipIf(!hasHive)('Hive', () => {
  test('reads what skep writes with each SerDe and codec', { timeout: 300_000 }, async () => {
    const statements = await Promise.all(TABLES.map(writeTable));
    const expected = TABLES.map(({ schema, rows }) => printRows(batchFromRows(rows, parseSchema(schema)), new Arena()));
    expect((await hive(statements.join('\n'))).split('\n')).toEqual(Buffer.concat(expected).toString().split('\n'));
  });
});

describe.skipIf(!hasPython)('PyArrow', () => {
  test('reads zstd text of several frames', async () => {
    const path = join(tempFolder(), 'rows.txt.zst');
    const writer = await createWriter(path, { schema: PAIR, delimiter: ',', headerLines: 1 });
    await writer.write(manyRows);
    await writer.close();
    const text = await python(
      'import sys, pyarrow; print(pyarrow.input_stream(sys.argv[1]).read().decode(), end="")',
      path,
    );
    expect(text).toBe(`a,b\n${manyRows.map(({ a, b }) => `${a},${b}\n`).join('')}`);
  });
});
