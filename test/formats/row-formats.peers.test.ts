// Real Hive reads the SequenceFile, RCFile and Avro files that skep writes.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { batchFromRows, createWriter } from '../../src/formats/index.ts';
import { printRows } from '../../src/formats/values/print.ts';
import { tempFolder } from '../support/folders.ts';
import { hasHive, hive } from '../support/peers.ts';

const SCHEMA = `ti tinyint, si smallint, i int, bi bigint, f float, d double, wide decimal(38,10), narrow decimal(9,2),
  b boolean, s string, vc varchar(10), c char(6), dt date, ts timestamp, bin binary, a array<int>,
  m map<string,array<decimal(6,2)>>, st struct<x:double,y:string,z:timestamp>`;

const ROWS = [
  [
    -128,
    -32768,
    -2147483648,
    -(2n ** 63n),
    -1.5,
    4.9e-324,
    `-${'9'.repeat(28)}.${'9'.repeat(10)}`,
    '-0.01',
    false,
    '',
    'a',
    '',
    '1600-02-29',
    '1901-12-13 20:45:51.5',
    Buffer.from('bin'),
    [],
    { k: ['1.50', null] },
    { x: 1, y: 'y', z: '2262-04-12 01:02:03.001' },
  ],
  [
    127,
    32767,
    2147483647,
    2n ** 63n - 1n,
    3.5,
    1e300,
    '1.28',
    '9999999.99',
    true,
    'žluť 🐝',
    'trail  ',
    'abc',
    '9999-12-31',
    '2038-01-19 03:14:08',
    Buffer.from('x'),
    [1, null, 3, 4, 5, 6, 7, 8, 9],
    {},
    {},
  ],
  new Array(18).fill(null),
];

const serde = (name) => `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.${name}'`;
// Hadoop's zstd codec needs a native library that this Hive lacks.
const HADOOP_CODECS = ['none', 'deflate', 'gzip', 'snappy', 'lz4', 'bzip2'];
const TABLES = [
  ['STORED AS SEQUENCEFILE', { format: 'sequencefile' }, HADOOP_CODECS],
  ['STORED AS SEQUENCEFILE', { format: 'sequencefile', compressionType: 'record' }, HADOOP_CODECS],
  [
    `${serde('lazybinary.LazyBinarySerDe')} STORED AS SEQUENCEFILE`,
    { format: 'sequencefile', serde: 'lazy-binary' },
    ['none'],
  ],
  [`${serde('columnar.LazyBinaryColumnarSerDe')} STORED AS RCFILE`, { format: 'rcfile' }, HADOOP_CODECS.slice(0, -1)],
  [`${serde('columnar.ColumnarSerDe')} STORED AS RCFILE`, { format: 'rcfile', serde: 'columnar' }, ['none', 'gzip']],
  ['STORED AS AVRO', { format: 'avro' }, ['none', 'deflate', 'snappy', 'zstd', 'bzip2']],
];

test.skipIf(!hasHive)('Hive reads each row format in each codec', async () => {
  const batch = batchFromRows(ROWS, SCHEMA);
  const printed = Buffer.from(printRows(batch, batch.arena)).toString();
  const script = [];
  let expected = '';
  for (const [index, [clause, options, codecs]] of TABLES.entries()) {
    const folder = join(tempFolder(), 'data');
    mkdirSync(folder);
    for (const [number, compression] of codecs.entries()) {
      const writer = await createWriter(join(folder, `part${number}`), { ...options, compression });
      await writer.write(batch);
      await writer.close();
    }
    script.push(
      `CREATE EXTERNAL TABLE t${index} (${SCHEMA}) ${clause} LOCATION '${folder}'`,
      `SELECT ${index}`,
      `SELECT * FROM t${index}`,
    );
    expected += `${index}\n${printed.repeat(codecs.length)}`;
  }
  expect(await hive(script.join(';\n'))).toBe(expected);
});
