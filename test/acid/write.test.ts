import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { concatenateFiles, filePath, listFiles, writeOrdinary } from '../../src/acid/index.ts';
import { SkepError } from '../../src/formats/errors.ts';
import { call } from '../../src/formats/expression/build.ts';
import { openFile } from '../../src/formats/files/open-file.ts';
import { Scan } from '../../src/formats/files/scan.ts';
import { byId, int, layoutOf, numbered, TestTable, watchedStorage } from './table.ts';

const metadataOf = async (path) =>
  Object.fromEntries(
    Array.from((await openFile(path)).metadata, ([key, value]) => [key, Buffer.from(value).toString()]),
  );

describe('an insert', () => {
  test("writes Hive's files, and records them truly", async () => {
    const table = new TestTable('id INT, name STRING');
    await table.insert([{ id: 7, name: 'a' }, { id: 8 }]);
    const [file] = table.files;
    const path = filePath(table.layout, file);
    expect(table.list('delta_0000001_0000001_0000')).toEqual(['_orc_acid_version', 'bucket_00000']);
    expect(readFileSync(join(path, '../_orc_acid_version'), 'utf8')).toBe('2');
    const event = { operation: 0, originalTransaction: 1n, bucket: 536870912, currentTransaction: 1n };
    expect(await (await openFile(path)).scan().toArray()).toEqual([
      { ...event, rowId: 0n, row: { id: 7, name: 'a' } },
      { ...event, rowId: 1n, row: { id: 8, name: null } },
    ]);
    expect(await metadataOf(path)).toEqual({
      'hive.acid.key.index': '1,536870912,1;',
      'hive.acid.stats': '2,0,0',
      'hive.acid.version': '2',
    });
    const bytes = readFileSync(path);
    expect(file).toMatchObject({
      size: bytes.length,
      checksum: crc32(bytes),
      numRows: 2,
      keys: [
        [1, 536870912, 0],
        [1, 536870912, 1],
      ],
    });
    expect(await listFiles(table.layout, '', { checksums: true })).toEqual(table.files);
  });

  test('of no rows leaves nothing', async () => {
    const table = new TestTable('id INT', { buckets: 4 });
    expect(await table.insert([])).toBe(0);
    expect(table.list()).toEqual([]);
  });

  test('syncs every file and every directory down from the table', async () => {
    const { storage, pathsOf, counts } = watchedStorage();
    const table = new TestTable('id INT', { partitionBy: 'a INT, b STRING', buckets: 2, storage });
    await table.insert(numbered(0, 20, () => ({ a: 1, b: 'x/y' })));
    const inside = (paths) => paths.map((path) => path.slice(table.layout.path.length)).sort();
    const delta = '/a=1/b=x%2Fy/delta_0000001_0000001_0000';
    expect(inside(pathsOf('sync'))).toEqual([
      `${delta}/_orc_acid_version`,
      `${delta}/bucket_00000`,
      `${delta}/bucket_00001`,
    ]);
    expect(inside(pathsOf('syncDirectory'))).toEqual(['', '/a=1', '/a=1/b=x%2Fy', delta]);
    expect(counts.open).toBe(0);
  });

  test('mixes fixed and dynamic partition keys, and gives NULL and the empty string one partition', async () => {
    const table = new TestTable('id INT', { partitionBy: 'a INT, b STRING' });
    await table.insert(
      [
        { id: 1, b: '' },
        { id: 2, b: 'x' },
        { id: 3, b: null },
      ],
      { partition: { A: 5 } },
    );
    expect(table.list('a=5')).toEqual(['b=__HIVE_DEFAULT_PARTITION__', 'b=x']);
    expect(await table.rows()).toEqual([
      { id: 1, a: 5, b: null },
      { id: 2, a: 5, b: 'x' },
      { id: 3, a: 5, b: null },
    ]);
  });

  test('into many partitions keeps few files open, and still makes one file for each', async () => {
    const { storage, counts, pathsOf } = watchedStorage();
    const table = new TestTable('id INT, pad STRING', { partitionBy: 'p INT', storage });
    const rows = numbered(0, 1500, (id) => ({ pad: `${id}`.padEnd(id % 150 === 149 ? 1 << 19 : 1, '.'), p: id % 150 }));
    await table.insert([rows.slice(0, 700), rows.slice(700)]);
    expect(pathsOf('create').some((path) => path.includes('_spill'))).toBe(true);
    expect(table.files).toHaveLength(150);
    expect(table.list()).toHaveLength(150);
    expect(await table.rows()).toEqual(rows);
    expect(counts.mostOpen).toBeLessThan(100);
  });

  test.each([
    [undefined, 1],
    [3, 2],
  ])(
    'of a large scan into %s buckets runs in lanes',
    async (buckets, directories) => {
      const source = new TestTable('id INT');
      const splits = [];
      for (const from of [0, 100]) {
        source.files = [];
        await source.insert(numbered(from, from + 100));
        splits.push({ ...(await source.scan().plan()).splits[0], bytes: 1 << 30 });
      }
      const table = new TestTable('id INT', { buckets });
      await table.insert(new Scan(source.layout.schema, async () => ({ splits })), { threads: 2 });
      expect([table.list().length, table.files.length]).toEqual([directories, 2 * (buckets ?? 1)]);
      await table.delete(table.where('id', '>=', 150));
      expect(await table.rows()).toEqual(numbered(0, 150));
    },
    60_000,
  );

  test('indexes the last key of each stripe', async () => {
    const table = new TestTable('id INT', { properties: { 'orc.stripe.row.count': '1000' } });
    await table.insert(numbered(0, 2500));
    const metadata = await metadataOf(filePath(table.layout, table.files[0]));
    expect(metadata['hive.acid.key.index']).toBe('1,536870912,999;1,536870912,1999;1,536870912,2499;');
  });
});

describe('an overwrite', () => {
  test('replaces only the partitions that it reaches or names, and stays hidden until published', async () => {
    const table = new TestTable('id INT', { partitionBy: 'p INT' });
    await table.insert(numbered(0, 3, (id) => ({ p: id })));
    const write = table.begin();
    await write.insert([{ id: 9, p: 0 }], { overwrite: true, clear: ['p=1'] });
    expect(table.list('p=0')).toEqual(['_tmp0.base_0000002', 'delta_0000001_0000001_0000']);
    await table.commit(write);
    expect(await table.rows()).toEqual([
      { id: 2, p: 2 },
      { id: 9, p: 0 },
    ]);
    expect(table.list('p=1', 'base_0000002')).toEqual(['_orc_acid_version', 'bucket_00000']);
  });
});

describe('a failed statement', () => {
  test('that breaks a constraint leaves the transaction as it was', async () => {
    const table = new TestTable('id INT', { partitionBy: 'p INT' });
    const constraints = [{ message: 'id is NULL', violated: call('isnull', [table.column('id')]) }];
    const write = table.begin({ constraints });
    await write.insert([{ id: 1, p: 1 }]);
    const broken = { code: 'CONSTRAINT_VIOLATION', message: 'id is NULL' };
    await expect(write.insert([[{ id: 2, p: 2 }], [{ p: 2 }]])).rejects.toMatchObject(broken);
    await expect(write.update(table.snapshot, { set: { id: int(null) } })).rejects.toMatchObject(broken);
    await table.commit(write);
    expect(table.list('p=2')).toEqual([]);
    expect(await table.rows()).toEqual([{ id: 1, p: 1 }]);
  });

  test('fails whole whichever storage call breaks, and leaves no directory or open file', async () => {
    let callsLeft = Number.POSITIVE_INFINITY;
    const { storage, counts } = watchedStorage((_, path) => {
      if (callsLeft-- === 0) throw new SkepError('IO_ERROR', `${path}: no space left`);
    });
    const table = new TestTable('id INT, n INT', { buckets: 2, storage });
    await table.insert(numbered(0, 10));
    const listing = table.list();
    for (let step = 0; callsLeft < 0 || step === 0; step++) {
      const write = table.begin();
      callsLeft = step;
      try {
        await write.update(table.snapshot, { set: { n: int(1) } });
        await write.insert([{ id: 10, n: 1 }]);
        await write.delete(table.snapshot, { where: table.where('id', '=', 0) });
        await table.commit(write);
        expect(callsLeft).toBeGreaterThanOrEqual(0);
      } catch (error) {
        expect(error).toMatchObject({ code: 'IO_ERROR' });
        await write.discard();
        expect([table.list(), counts.open]).toEqual([listing, 0]);
      }
    }
    callsLeft = Number.POSITIVE_INFINITY;
    expect(await table.rows()).toEqual(numbered(1, 11, () => ({ n: 1 })));
  }, 60_000);

  test('whose directory cannot be removed stops the transaction from committing', async () => {
    const { storage } = watchedStorage((name, path) => {
      if (name === 'sync' || name === 'remove') throw new SkepError('IO_ERROR', `${path}: broken`);
    });
    const write = new TestTable('id INT', { storage }).begin();
    await expect(write.insert([{ id: 1 }])).rejects.toMatchObject({ code: 'IO_ERROR' });
    await expect(write.finish()).rejects.toMatchObject({ code: 'IO_ERROR' });
  });
});

test.each(['orc', 'parquet', 'textfile'])(
  'an insert-only table of %s is written, compacted and read',
  async (format) => {
    const table = new TestTable('id INT, name STRING', { kind: 'insert-only', format, buckets: 2 });
    const rows = numbered(0, 30, (id) => ({ name: `n${id}` }));
    for (const from of [0, 10, 20]) await table.insert(rows.slice(from, from + 10));
    expect(table.list('delta_0000001_0000001_0000')).toEqual(['000000_0', '000001_0']);
    await expect(table.delete()).rejects.toMatchObject({ code: 'UNSUPPORTED' });
    expect(await table.compact('minor')).toMatchObject([{ directory: 'delta_0000001_0000003_v0000101' }, {}]);
    expect(await table.compact('major')).toMatchObject([{ directory: 'base_0000003_v0000102' }, {}]);
    expect(await table.rows()).toEqual(rows);
  },
);

test("an ordinary table's files are staged, and can be concatenated", async () => {
  const table = new TestTable('id INT');
  table.layout = layoutOf('id INT', { kind: 'ordinary', format: 'textfile', partitionBy: 'p INT' });
  const files = [];
  for (const id of [1, 2]) files.push(...(await writeOrdinary(table.layout, [{ id, p: 7 }], `_stage${id}`)));
  expect(files[0]).toMatchObject({ partition: 'p=7', directory: '', stagedAs: '_stage1', name: '000000_0' });
  table.files = await concatenateFiles(table.layout, files, '_joined');
  expect(readFileSync(filePath(table.layout, table.files[0]), 'utf8')).toBe('1\n2\n');
  expect(byId(await table.rows())).toEqual([
    { id: 1, p: 7 },
    { id: 2, p: 7 },
  ]);
});
