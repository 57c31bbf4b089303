import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Batch } from '../../../../src/formats/batch/batch.ts';
import { createWriter } from '../../../../src/formats/files/create-writer.ts';
import { corpus, hasCorpus, tempFolder } from '../../../support/folders.ts';
import { hasHive, hasPython, hive, python } from '../../../support/peers.ts';
import { checkedBatches, condition, open, scalarsOf } from './files.ts';

/** Takes pairs of an ORC file and skep's reading of it as Arrow, and prints the columns that differ. */
const COMPARE = `
import sys, pyarrow as pa, pyarrow.orc as orc
for source, ours in zip(sys.argv[1::2], sys.argv[2::2]):
    expected, actual = orc.read_table(source), pa.ipc.open_stream(ours).read_all()
    for name in expected.column_names:
        if not actual[name].cast(expected[name].type).equals(expected[name]): print(source, name)
`;

const WRITE = `
import sys, random, decimal, pyarrow as pa, pyarrow.orc as orc
random.seed(1)
n = 70000
def some(make, share=0.1): return [None if random.random() < share else make(i) for i in range(n)]
table = pa.table({
    'id': pa.array(range(n), pa.int32()),
    'flag': some(lambda i: i % 3 == 0),
    'tiny': pa.array(some(lambda i: random.randrange(-128, 128)), pa.int8()),
    'small': pa.array(some(lambda i: random.randrange(-2**15, 2**15), 0.9), pa.int16()),
    'spiky': some(lambda i: random.getrandbits(60) if i % 97 == 0 else random.randrange(-300, 0), 0),
    'any': some(lambda i: random.getrandbits(1 + i // 1100) - 2**(i // 1100)),
    'real': pa.array(some(lambda i: random.random()), pa.float32()),
    'money': pa.array(some(lambda i: decimal.Decimal(random.getrandbits(1 + i // 2000)) / -100), pa.decimal128(15, 2)),
    'vast': pa.array(some(lambda i: decimal.Decimal(random.getrandbits(126))), pa.decimal128(38, 0)),
    'time': pa.array(some(lambda i: random.getrandbits(62) - 2**61), pa.timestamp('ns')),
    'word': some(lambda i: 'wörd%d' % random.randrange(50)),
    'text': some(lambda i: 'x' * random.randrange(20) + str(i)),
    'nest': some(lambda i: {'a': None if i % 5 == 0 else i, 'b': [i, None][:i % 3]}),
})
for path, (codec, version) in zip(sys.argv[1:], [('snappy', '0.12'), ('uncompressed', '0.11')]):
    orc.write_table(table, path, compression=codec, file_version=version, row_index_stride=1000,
                    dictionary_key_size_threshold=0.5, bloom_filter_columns=list(range(1, 13)))
`;

async function differences(paths) {
  const folder = tempFolder();
  const pairs = paths.map((path, at) => [path, join(folder, `${at}.arrows`)]);
  for (const [source, target] of pairs) {
    const file = await open(source);
    const writer = await createWriter(target, { schema: file.schema });
    await writer.write(file.scan({ threads: 1 }));
    await writer.close();
  }
  return python(COMPARE, ...pairs.flat());
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(!hasPython)('Apache ORC C++', () => {
  test.skipIf(!hasCorpus)('agrees on the samples that come with no expected rows', async () => {
    const unjudged = /^orc\/(zero|version1999|.*WithoutCompressionBlockSize)/;
    const names = readdirSync(corpus('public'), { recursive: true }).filter(
      (name) =>
        name.endsWith('.orc') &&
        !unjudged.test(name) &&
        !existsSync(corpus('public', name.replace(/^orc\/(.*)orc$/, 'orc/expected/$1jsn.gz').replace(/^acid/, '-'))),
    );
    expect(names).toHaveLength(12);
    expect(await differences(names.map((name) => corpus('public', name)))).toBe('');
  });

  test('writes files that read the same whole, after a seek and under a filter', async () => {
    const paths = ['new.orc', 'old.orc'].map((name) => join(tempFolder(), name));
    await python(WRITE, ...paths);
    expect(await differences(paths)).toBe('');
    for (const path of paths) {
      const file = await open(path);
      const all = Batch.concat(await checkedBatches(file));
      for (let offset = 500; offset < all.numRows; offset += 7000) {
        const rows = all.slice(offset, offset + 600).toRows();
        expect(JSON.stringify(await file.scan({ offset, limit: 600 }).toArray(), asText)).toBe(
          JSON.stringify(rows, asText),
        );
        const [row] = await scalarsOf(file, { offset, limit: 1 });
        for (const [at, { name }] of file.schema.fields.slice(0, -1).entries()) {
          const where = condition(file.schema, name, '<=>', row[at]);
          const ids = await checkedBatches(file, { where, columns: ['id'] });
          expect(ids.some((batch) => batch.columns[0].values.includes(offset))).toBe(true);
        }
      }
    }
  });
});

function asText(_, value) {
  return typeof value === 'bigint' ? String(value) : value;
}

test.skipIf(!hasHive)('wall-clock times and old dates that Hive wrote in another zone are kept', async () => {
  const times = [
    '0001-01-02 03:04:05',
    '1500-03-01 23:59:59.5',
    '1582-10-15 00:00:00',
    '1850-06-01 12:00:00.000000001',
    '1899-12-31 12:00:00',
    '1905-06-01 12:00:00',
    '1943-06-01 12:00:00.25',
    '2021-10-31 00:30:00',
    '2600-07-01 12:00:00',
  ];
  const folder = tempFolder();
  vi.stubEnv('_JAVA_OPTIONS', '-Duser.timezone=Europe/Paris');
  await hive(`
    CREATE EXTERNAL TABLE t (t TIMESTAMP) STORED AS ORC LOCATION '${folder}';
    INSERT INTO t VALUES ${times.map((time) => `('${time}')`).join(', ')};`);
  const file = await open(join(folder, '000000_0'));
  expect((await file.describe()).details).toMatchObject({ timeZone: 'Europe/Paris', calendar: 'hybrid' });
  expect((await file.scan().toArray()).map((row) => row.t)).toEqual(times);
});
