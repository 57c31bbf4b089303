import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { filePath, listFiles, openTableDirectory, parseWriteIds } from '../../src/acid/index.ts';
import { eventSchema } from '../../src/acid/layout/events.ts';
import { parseSchema } from '../../src/formats/batch/type-text.ts';
import { and, call } from '../../src/formats/expression/build.ts';
import { createWriter } from '../../src/formats/files/create-writer.ts';
import { int, numbered, TestTable, text, watchedStorage } from './table.ts';

const idsOf = (rows) => rows.map(({ id }) => id);
const event = (operation, writeId, rowId, current, id, bucket = 536870912) => ({
  operation,
  originalTransaction: writeId,
  bucket,
  rowId,
  currentTransaction: current,
  row: id === undefined ? null : { id },
});

/** Writes a file as another engine might have. */
async function place(table, name, rows, options) {
  const path = join(table.layout.path, name);
  mkdirSync(dirname(path), { recursive: true });
  const schema = name.includes('bucket_') ? eventSchema(table.layout.schema) : table.layout.schema;
  const writer = await createWriter(path, { format: 'orc', schema, ...options });
  await writer.write(rows);
  await writer.close();
  return path;
}

async function adopt(table, list) {
  const writeIds = parseWriteIds(list);
  table.files = await listFiles(table.layout, '', { writeIds, checksums: true });
  table.lastWriteId = writeIds.highWatermark;
  return { ...table.snapshot, writeIds };
}

const listedIds = async (table, options) =>
  idsOf(await (await openTableDirectory(table.layout.path, options)).scan().toArray());

describe('a scan', () => {
  test('lists nothing, and opens only the partitions and buckets that may match', async () => {
    const { storage, calls, pathsOf } = watchedStorage();
    const table = new TestTable('id INT', { partitionBy: 'p INT', buckets: 4, storage });
    await table.insert(numbered(0, 100, (id) => ({ p: id % 2 })));
    await table.delete(table.where('id', '<', 50));
    calls.length = 0;
    expect(await table.rows({ where: and([table.where('p', '=', 1), table.where('id', '=', 77)]) })).toEqual([
      { id: 77, p: 1 },
    ]);
    expect(calls).toHaveLength(2);
    expect(pathsOf('open')).toEqual([expect.stringMatching(/p=1\/delete_delta/), expect.stringMatching(/p=1\/delta/)]);
  });

  test('mixes stored, nested, partition and virtual columns in its projection and filter', async () => {
    const table = new TestTable('id INT, s STRUCT<a: INT, b: STRING>', { partitionBy: 'p INT' });
    await table.insert(numbered(0, 4, (id) => ({ s: { a: id, b: `b${id}` }, p: 2 })));
    await table.delete(table.where('id', '=', 0));
    const where = and([
      call('<', [table.column('id'), table.column('p')]),
      call('like', [table.column('INPUT__FILE__NAME'), text('%/bucket_00000')]),
    ]);
    expect(await table.scan({ columns: ['ROW__ID.rowid', 's.b'], where }).toArray()).toEqual([
      { ROW__ID: { rowid: 1n }, s: { b: 'b1' } },
    ]);
    expect(await table.scan({ columns: [] }).toArray()).toHaveLength(3);
  });

  test('counts skipped row groups in the identities of the rows after them', async () => {
    const table = new TestTable('id INT', { properties: { 'orc.row.index.stride': '1000' } });
    await place(table, '000000_0', numbered(0, 5000), { rowIndexStride: 1000 });
    await adopt(table, 't:0');
    await table.insert(numbered(5000, 10_000));
    await table.delete(call('in', [table.column('id'), int(4998), int(9998)]));
    expect(idsOf(await table.rows({ where: call('between', [table.column('id'), int(4997), int(5000)]) }))).toEqual([
      4997, 4999, 5000,
    ]);
    expect(idsOf(await table.rows({ where: table.where('id', '>', 9996) }))).toEqual([9997, 9999]);
  });

  test('never shows a deleted row to a filter that would fail on it', async () => {
    const table = new TestTable('id INT');
    await table.insert([{ id: 1 }, { id: 2 ** 31 - 1 }]);
    await table.delete(table.where('id', '>', 1));
    expect(await table.rows({ where: call('>', [call('+', [table.column('id'), int(1)]), int(0)]) })).toEqual([
      { id: 1 },
    ]);
  });

  test('matches older files by position after columns are renamed, widened and added', async () => {
    const table = new TestTable('id INT, a INT, b STRING');
    await table.insert([
      { id: 1, a: 5, b: 'x' },
      { id: 2, a: 6, b: 'y' },
    ]);
    table.layout = { ...table.layout, schema: parseSchema('id INT, b BIGINT, a STRING, c INT') };
    await table.update({ c: int(1) }, table.where('b', '=', 6));
    const rows = [
      { id: 1, b: 5n, a: 'x', c: null },
      { id: 2, b: 6n, a: 'y', c: 1 },
    ];
    expect(await table.rows()).toEqual(rows);
    await table.compact('major');
    expect(await table.rows()).toEqual(rows);
  });

  test('groups tiny files, and keeps few of them open', async () => {
    const { storage, counts } = watchedStorage();
    const table = new TestTable('id INT', { storage });
    await table.insert([{ id: 1 }]);
    const snapshot = { layout: table.layout, files: Array(1000).fill(table.files[0]) };
    expect((await table.scan({}, snapshot).plan()).splits.length).toBeLessThan(20);
    expect(await table.rows({}, snapshot)).toHaveLength(1000);
    expect(counts.mostOpen).toBeLessThan(20);
  });

  test.each([
    ['missing', rmSync, 'NOT_FOUND'],
    ['cut short', (path) => truncateSync(path, 10), 'CORRUPT_FILE'],
  ])('fails on a delete file that is %s, and names it', async (_, damage, code) => {
    const table = new TestTable('id INT');
    await table.insert(numbered(0, 2));
    await table.delete(table.where('id', '=', 0));
    const path = filePath(table.layout, table.files[1]);
    damage(path);
    await expect(table.rows()).rejects.toMatchObject({ code, message: expect.stringContaining(path) });
  });
});

describe("other engines' files", () => {
  test('original and raw files get identities in the text order of their paths, and keep them when compacted', async () => {
    const table = new TestTable('id INT');
    const names = [
      '000000_0',
      '000000_0_copy_10',
      '000000_0_copy_2',
      '000001_0',
      'delta_0000001_0000001_0002/000001_0',
      'delta_0000002_0000002_0000/000000_0',
    ];
    for (const [id, name] of names.entries()) await place(table, name, [{ id }]);
    await adopt(table, 't:2');
    const keys = async () =>
      (await table.rows({ columns: ['id', 'ROW__ID'] })).map(({ ROW__ID }) => Object.values(ROW__ID).join());
    const expected = [
      '0,536870912,0',
      '0,536870912,1',
      '0,536870912,2',
      '0,536936448,0',
      '1,536936450,0',
      '2,536870912,0',
    ];
    for (const kind of ['minor', 'major']) {
      expect(await keys()).toEqual(expected);
      await table.compact(kind);
    }
    expect(await keys()).toEqual(expected);
  });

  test('deletes apply under an attempt suffix, with no statement id, and from the wrong bucket', async () => {
    const table = new TestTable('id INT');
    await place(
      table,
      'delta_0000001_0000001_0000/bucket_00000_0',
      [0, 1, 2].map((id) => event(0, 1, id, 1, id)),
    );
    await place(table, 'delete_delta_0000002_0000003/bucket_00000_0', [event(2, 1, 0, 3)]);
    await place(table, 'delete_delta_0000002_0000003/bucket_00001', [event(2, 1, 1, 2)]);
    expect(await listedIds(table, { validWriteIds: 't:3' })).toEqual([2]);
    expect(await listedIds(table, { validWriteIds: 't:2' })).toEqual([0, 2]);
  });

  test('a file that is being streamed to ends at its last whole flush length', async () => {
    const table = new TestTable('id INT');
    const path = await place(table, 'delta_0000001_0000005/bucket_00000', [
      event(0, 1, 0, 1, 1),
      event(0, 2, 0, 2, 2),
      event(0, 3, 0, 3, 3),
    ]);
    const lengths = Buffer.alloc(8 + 8 + 3);
    lengths.writeBigUInt64BE(BigInt(statSync(path).size), 8);
    writeFileSync(`${path}_flush_length`, lengths);
    appendFileSync(path, 'half a stripe');
    expect(await listedIds(table, { validWriteIds: 't:5:3:3,4,5:1' })).toEqual([2]);

    const { writeIds } = await adopt(table, 't:5:::1');
    await table.compact('major', { writeIds });
    expect(idsOf(await table.rows())).toEqual([2, 3]);
  });

  test('a minor compaction merges interleaved statements, and drops a row that one write inserted and deleted', async () => {
    const table = new TestTable('id INT');
    await place(table, 'delta_0000001_0000002_0000/bucket_00000', [
      event(0, 1, 0, 1, 0),
      event(0, 2, 0, 2, 2),
      event(0, 2, 1, 2, 9),
    ]);
    await place(table, 'delta_0000001_0000002_0001/bucket_00000', [
      event(0, 1, 0, 1, 1, 536870913),
      event(0, 2, 0, 2, 3, 536870913),
    ]);
    await place(table, 'delete_delta_0000001_0000002_0001/bucket_00000', [event(2, 2, 1, 2)]);
    await adopt(table, 't:2');
    expect(await table.compact('minor')).toMatchObject([{ directory: 'delta_0000001_0000002_v0000101', numRows: 4 }]);
    expect(idsOf(await table.scan().toArray())).toEqual([0, 1, 2, 3]);
  });

  test("Hive 2's update events, and rows out of order, are refused", async () => {
    const table = new TestTable('id INT');
    await place(table, 'delta_0000001_0000001/bucket_00000', [event(1, 0, 0, 1, 1, 0)], {
      metadata: { 'hive.acid.stats': '0,1,0' },
    });
    await expect(listedIds(table, { assumeCommitted: true })).rejects.toMatchObject({ code: 'UNSUPPORTED' });
    await place(table, 'delta_0000002_0000002/bucket_00000', [event(0, 2, 1, 2, 1), event(0, 2, 0, 2, 2)]);
    await expect(adopt(table, 't:2:::1')).rejects.toThrow(/out of order/);
  });

  test('rows in the wrong bucket are refused, since a scan would skip them', async () => {
    const table = new TestTable('id INT', { buckets: 2 });
    await table.insert(numbered(0, 20));
    await adopt(table, 't:1');
    table.layout = { ...table.layout, bucketing: { ...table.layout.bucketing, version: 1 } };
    await expect(adopt(table, 't:1')).rejects.toThrow(/bucket_0000.: it holds a row that belongs in bucket/);
  });

  test('an original file whose columns are in another order is refused, since they would be swapped', async () => {
    const table = new TestTable('id INT, n INT');
    await place(table, '000000_0', [{ id: 1, n: 2 }], { schema: 'n INT, id INT' });
    await expect(adopt(table, 't:0')).rejects.toMatchObject({ code: 'SCHEMA_MISMATCH' });
  });

  test('a listing survives the removal of an obsolete directory, and heeds a base marked as compacted', async () => {
    const table = new TestTable('id INT');
    await table.insert([{ id: 1 }], { overwrite: true });
    await place(table, 'base_0000003/bucket_00000', [event(0, 2, 0, 2, 2)]);
    writeFileSync(
      join(table.layout.path, 'base_0000003/_metadata_acid'),
      '{"thisFileVersion":"0","dataFormat":"compacted"}',
    );
    const { storage } = watchedStorage((name) => {
      if (name !== 'list') rmSync(join(table.layout.path, 'base_0000001'), { recursive: true, force: true });
    });
    table.layout = { ...table.layout, storage };
    await adopt(table, 't:3:::3');
    expect(await table.rows()).toEqual([{ id: 2 }]);
  });

  test('an ordinary table refuses the folder of a transactional one', async () => {
    const table = new TestTable('id INT');
    await table.insert([{ id: 1 }]);
    await expect(listFiles({ ...table.layout, kind: 'ordinary' }, '')).rejects.toThrow(/transactional table/);
  });
});

describe('a folder with no list of write ids', () => {
  test('is read only once nothing in it may be uncommitted', async () => {
    const table = new TestTable('id INT');
    await table.insert([{ id: 1 }]);
    await expect(listedIds(table)).rejects.toMatchObject({ code: 'AMBIGUOUS_INPUT' });
    expect(await listedIds(table, { assumeCommitted: true })).toEqual([1]);
    await table.compact('major');
    await expect(listedIds(table)).rejects.toMatchObject({ code: 'AMBIGUOUS_INPUT' });
    renameSync(join(table.layout.path, 'delta_0000001_0000001_0000'), join(table.layout.path, '_cleaned'));
    expect(await listedIds(table)).toEqual([1]);
  });

  test('may hold plain files, in partitions that a schema gives types', async () => {
    const { path } = new TestTable('id INT').layout;
    mkdirSync(join(path, 'day=2024-01-02/n=3'), { recursive: true });
    writeFileSync(join(path, 'day=2024-01-02/n=3/part'), '1|a\n');
    const directory = await openTableDirectory(path, { schema: 'id INT, s STRING, n INT', delimiter: '|' });
    expect(await directory.scan().toArray()).toEqual([{ id: 1, s: 'a', day: '2024-01-02', n: 3 }]);
  });

  test('that is empty or missing says so', async () => {
    const { path } = new TestTable('id INT').layout;
    await expect(openTableDirectory(path)).rejects.toThrow(/no data file/);
    await expect(openTableDirectory(join(path, 'none'))).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });
});

test('damage to a small file that would still decode fails a scan, and is not copied by an update', async () => {
  const table = new TestTable('id INT, word STRING', { properties: { 'orc.compress': 'none' } });
  await table.insert([{ id: 1, word: 'honey' }]);
  const path = filePath(table.layout, table.files[0]);
  writeFileSync(path, readFileSync(path, 'latin1').replaceAll('honey', 'money'), 'latin1');
  const damaged = { code: 'CORRUPT_FILE', message: expect.stringContaining(path) };
  await expect(table.rows()).rejects.toMatchObject(damaged);
  await expect(table.update({ id: int(2) })).rejects.toMatchObject(damaged);
});
