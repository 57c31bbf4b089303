import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { STRING } from '../../src/formats/batch/types.ts';
import { call, column, literal } from '../../src/formats/expression/build.ts';
import { tempFolder } from '../support/folders.ts';
import {
  diskFailure,
  fails,
  HOUR_MS,
  hookedStorage,
  ids,
  is,
  listing,
  rows,
  sorted,
  stallAt,
  stock,
  warehouseWith,
} from './support.ts';

const TEXT = { transactional: false, format: 'textfile', serdeProperties: { 'field.delim': ',' } };

function folderWith(files) {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(folder, name, '..'), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const EMBEDDED = { catalog: undefined };

describe('the catalog', () => {
  test('a closed warehouse can be copied as a folder', async () => {
    const { warehouse, table } = await stock({}, EMBEDDED);
    await table.insert(rows(1));
    await warehouse.close();
    await fails(warehouse.tableNames(), 'CLOSED');
    expect(listing(join(warehouse.path, '_catalog'))).toEqual(['catalog.db']);
    const path = tempFolder();
    cpSync(warehouse.path, path, { recursive: true });
    const copy = await (await warehouseWith({ path })).openTable('DEFAULT.T');
    expect([copy.location, await ids(copy)]).toEqual([join(path, 't'), [1]]);
  });

  test('one from a later release, or a damaged one, is refused', async () => {
    const { warehouse } = await stock({}, EMBEDDED);
    await warehouse.close();
    const file = join(warehouse.path, '_catalog/catalog.db');
    const database = new DatabaseSync(file);
    database.exec('insert into migrations values (99)');
    database.close();
    await fails(warehouseWith({ path: warehouse.path }), 'UNSUPPORTED', 'newer skep');
    writeFileSync(file, 'x'.repeat(5000));
    await fails(warehouseWith({ path: warehouse.path }), 'IO_ERROR', file);
  });

  test('databases', async () => {
    const warehouse = await warehouseWith();
    await warehouse.createDatabase('Bees', { comment: 'c', properties: { a: '1' } });
    await fails(warehouse.createDatabase('bees'), 'ALREADY_EXISTS');
    await warehouse.alterDatabase('bees', { properties: { b: '2' } });
    const location = join(warehouse.path, 'bees.db');
    expect(await warehouse.describeDatabase('bees')).toEqual({
      name: 'bees',
      location,
      comment: 'c',
      properties: { a: '1', b: '2' },
    });
    await warehouse.createTable('bees.hives', { schema: 'id INT' });
    await warehouse.createTable('bees.v', { schema: 'id INT', view: { text: 'SELECT 1', database: 'bees' } });
    expect(await warehouse.tableNames('bees')).toEqual(['hives', 'v']);
    await fails(warehouse.openTable('bees.hivs'), 'NOT_FOUND', "did you mean 'hives'");
    await fails((await warehouse.openTable('bees.v')).insert([]), 'UNSUPPORTED', 'not a view');
    await fails(warehouse.dropDatabase('bees'), 'INVALID_ARGUMENT', 'CASCADE');
    await warehouse.dropDatabase('bees', { cascade: true });
    expect([await warehouse.databaseNames(), existsSync(location)]).toEqual([['default'], false]);
  });

  test.each([
    ['../up', {}],
    ['t', { schema: 'a INT', partitionBy: 'A INT' }],
    ['t', { transactional: true, format: 'parquet' }],
    ['t', { transactional: true, external: true }],
    ['t', { bucketing: { columns: ['a'], count: 0 } }],
    ['t', { properties: { 'skep.retention.seconds': 'long' } }],
  ])('refuses the table %s %j', async (name, options) => {
    const warehouse = await warehouseWith();
    await fails(warehouse.createTable(name, { schema: 'a INT', ...options }), 'INVALID_ARGUMENT');
    expect(listing(warehouse.path)).toEqual(['_catalog']);
  });
});

describe('ordinary tables', () => {
  test('insert, overwrite and truncate', async () => {
    const { table } = await stock(TEXT);
    await table.insert(rows(1));
    expect(await table.insert(rows(2, 3))).toEqual({ rowsChanged: 2 });
    expect(listing(table.location)).toEqual(['000000_0', '000000_0_copy_1']);
    await table.overwrite(table.scan({ where: is('id', 3) }));
    expect(readFileSync(join(table.location, '000000_0'), 'utf8')).toBe('3,0\n');
    await table.truncate();
    expect(listing(table.location)).toEqual([]);
    await fails(table.delete(), 'UNSUPPORTED', 'transactional');
  });

  test('an overwrite that fails at any call leaves the old contents', async () => {
    const storage = hookedStorage();
    const { warehouse, table } = await stock({ ...TEXT, schema: 'id INT', partitionBy: 'n INT' }, { storage });
    const both = (id) => [
      { id, n: 0 },
      { id, n: 1 },
    ];
    await table.insert(both(1));
    let failAt = 0;
    for (let isDone = false; !isDone; failAt++) {
      let calls = 0;
      storage.hook = () => {
        if (calls++ === failAt) throw diskFailure();
      };
      isDone = await table.overwrite(both(2)).then(
        () => true,
        () => false,
      );
      storage.hook = undefined;
      expect(await ids(table)).toEqual(isDone ? [2, 2] : [1, 1]);
    }
    await warehouse.upkeep.clean();
    expect(failAt).toBeGreaterThan(10);
    expect([listing(join(table.location, 'n=0')), await warehouse.transactions()]).toEqual([['000000_0'], []]);
  });

  test('the next reader undoes an overwrite that stopped half way', async () => {
    const storage = hookedStorage();
    const { warehouse, table } = await stock(TEXT, { storage });
    await table.insert(rows(1));
    const stalled = stallAt(
      storage,
      (method, _from, to) => method === 'rename' && to === join(table.location, '000000_0'),
    );
    const overwrite = table.overwrite(rows(2));
    const resume = await stalled;
    expect(await warehouse.locks()).toMatchObject([{ table: 't', kind: 'EXCLUSIVE' }]);
    await fails(ids(table), 'CONFLICT', 'locked');
    warehouse.clock.advance(HOUR_MS);
    expect(await ids(table)).toEqual([1]);
    await warehouse.upkeep.clean();
    resume();
    await fails(overwrite, 'ABORTED');
    expect(await ids(table)).toEqual([1]);
  });

  test('a reader that stalls while it undoes an overwrite leaves later files alone', async () => {
    const storage = hookedStorage();
    const { warehouse, table } = await stock(TEXT, { storage });
    await table.insert(rows(1));
    const file = join(table.location, '000000_0');
    const writing = stallAt(storage, (method, _from, to) => method === 'rename' && to === file);
    const overwrite = table.overwrite(rows(2));
    const resumeWriter = await writing;
    const [{ id }] = await warehouse.transactions();
    warehouse.clock.advance(HOUR_MS);
    const undoing = stallAt(storage, (method, path) => method === 'stat' && path === file);
    const reading = ids(table);
    const resumeReader = await undoing;
    warehouse.clock.advance(HOUR_MS);
    await table.overwrite(rows(3));
    await warehouse.upkeep.clean();
    // An object store needs no folder to move a file into.
    mkdirSync(join(table.location, `_txn_${id}.0`), { recursive: true });
    resumeReader();
    await reading.catch(() => {});
    const found = await ids(table);
    resumeWriter();
    await fails(overwrite, 'ABORTED');
    expect(found).toEqual([3]);
  });

  test('loading copies or moves files under free names, and concatenating joins them', async () => {
    const { table } = await stock(TEXT);
    const source = folderWith({ 'a.txt': '1,0\n', 'b.txt': '2,0\n', _SUCCESS: '' });
    await table.load(source);
    await table.load(join(source, 'a.txt'), { move: true });
    expect([listing(table.location), listing(source)]).toEqual([
      ['a.txt', 'a_copy_1.txt', 'b.txt'],
      ['_SUCCESS', 'b.txt'],
    ]);
    await table.load(table.location, { move: true, overwrite: true });
    await table.concatenate();
    expect([listing(table.location), await ids(table)]).toEqual([['000000_0'], [1, 1, 2]]);
    await fails(table.load(join(source, 'a.txt')), 'NOT_FOUND', 'a.txt');
  });

  test('an external table finds its partitions, and keeps its files when dropped', async () => {
    const location = folderWith({ 'n=1/b': '2\n', 'n=1/a': '1\n', 'n=1/.crc': '9\n', 'n=1/empty': '', 'n=2/a': '3\n' });
    const { warehouse, table } = await stock({
      ...TEXT,
      schema: 'id INT',
      partitionBy: 'n INT',
      external: true,
      location,
    });
    await table.addPartitions([{ spec: { n: '02' } }, { spec: { n: 0 }, location: folderWith({ a: '0\n' }) }]);
    expect(await table.repairPartitions()).toEqual({ unknown: ['n=1'], missing: [] });
    expect((await table.scan().toArray()).map(({ id, n }) => [id, n])).toEqual([
      [0, 0],
      [1, 1],
      [2, 1],
      [3, 2],
    ]);
    await fails(table.truncate(), 'UNSUPPORTED');
    await table.dropPartitions([{ n: 2 }]);
    await warehouse.dropTable('t');
    expect(listing(location)).toEqual(['n=1', 'n=2']);
  });

  test('a filter on a key finds its partitions however their folders spell the value', async () => {
    const folders = [
      'n=7/s=a_b',
      'n=007/s=a_b',
      'n=+7.0/s=a%5Fb',
      'n=%37/s=a_b',
      'n=17/s=a_b',
      'n=7/s=axb',
      'n=.5/s=c',
      'n=00/s=c',
      'n=-0/s=c',
      'n=+0.9/s=c',
      'n=10/s=c',
      'n=\t0/s=c',
      'n=\u0001.5 /s=c',
    ];
    const location = folderWith(Object.fromEntries(folders.map((folder, id) => [`${folder}/a`, `${id}\n`])));
    const { table } = await stock({
      ...TEXT,
      schema: 'id INT',
      partitionBy: 'n INT, s STRING',
      external: true,
      location,
    });
    await table.repairPartitions();
    const isAB = call('=', [column('s', STRING), literal(STRING, Buffer.from('a_b'))]);
    const found = async (where) => (await table.scan({ where }).toArray()).map(({ id }) => id).sort((a, b) => a - b);
    expect(await found(call('and', [is('n', 7), isAB]))).toEqual([0, 1, 2, 3]);
    expect(await found(isAB)).toEqual([0, 1, 2, 3, 4]);
    expect(await found(is('n', 0))).toEqual([6, 7, 8, 9, 11, 12]);
    const isLong = call('=', [column('s', STRING), literal(STRING, Buffer.alloc(60_000, 'a'))]);
    expect(await found(isLong)).toEqual([]);
  });

  test("a managed table's folders follow renames and drops", async () => {
    const { warehouse, table } = await stock({ transactional: false, schema: 'id INT', partitionBy: 'n INT' });
    await table.insert([
      { id: 1, n: 1 },
      { id: 2, n: 2 },
    ]);
    await table.renamePartition({ n: 1 }, { n: 5 });
    expect(await table.dropPartitions([{ n: 2 }])).toEqual(['n=2']);
    await fails(table.dropPartitions([{ n: 2 }]), 'NOT_FOUND', 'n=2');
    await warehouse.renameTable('t', 'u');
    await table.alter({ columns: 'key BIGINT' });
    expect([listing(join(warehouse.path, 'u')), await table.scan().toArray()]).toEqual([['n=5'], [{ key: 1n, n: 5 }]]);
    await warehouse.dropTable('u');
    expect(listing(warehouse.path)).toEqual(['_catalog']);
  });

  test("partitions keep their format when the table's changes", async () => {
    const { table } = await stock({ ...TEXT, schema: 'id INT', partitionBy: 'n INT' });
    await table.insert([{ id: 1, n: 1 }]);
    await table.alter({ format: 'orc' });
    await table.insert([{ id: 2, n: 2 }]);
    await fails(table.insert([{ id: 3, n: 1 }]), 'UNSUPPORTED', 'can only be overwritten');
    expect(await ids(table)).toEqual([1, 2]);
    await table.overwrite([{ id: 3, n: 1 }]);
    expect(await ids(table)).toEqual([2, 3]);
  });

  test('dropping a managed table deletes its files, also from under an external one', async () => {
    const { warehouse, table } = await stock({ ...TEXT, location: folderWith({ a: '1,0\n' }) });
    await warehouse.createTable('watcher', { schema: 'id INT', external: true, location: table.location });
    await warehouse.dropTable('t');
    expect(existsSync(table.location)).toBe(false);
  });

  test('a folder that holds the warehouse is never emptied', async () => {
    const location = folderWith({ keep: '1,0\n' });
    const { warehouse, table } = await stock({ ...TEXT, location }, { path: join(location, 'inner') });
    await fails(table.overwrite(rows(2)), 'INVALID_ARGUMENT', 'the warehouse');
    await fails(warehouse.dropTable('t'), 'INVALID_ARGUMENT', 'the warehouse');
    expect(listing(location)).toEqual(['inner', 'keep']);
  });

  test('they are refused on the folder of a transactional table, and as targets in a transaction', async () => {
    const { warehouse, table } = await stock();
    const options = { schema: 'id INT, n INT', external: true };
    await fails(
      warehouse.createTable('raw', { ...options, location: table.location }),
      'INVALID_ARGUMENT',
      'default.t',
    );
    await fails(warehouse.checkRemovable(table.location), 'INVALID_ARGUMENT', 'default.t');
    await warehouse.createTable('plain', options);
    await fails(
      warehouse.transaction(async (tx) => (await tx.openTable('plain')).insert(rows(1))),
      'UNSUPPORTED',
      'lone',
    );
  });

  test('one becomes transactional in place', async () => {
    const { warehouse, table } = await stock({ transactional: false });
    await table.insert(rows(1, 2));
    await table.insert(rows(3));
    await table.alter({ properties: { transactional: 'true' } });
    await table.delete({ where: is('id', 3) });
    await table.update({ set: { n: 7 }, where: is('id', 1) });
    await table.compact('minor');
    await table.compact('major');
    expect(await ids(table, { asOf: 0 })).toEqual([1, 2, 3]);
    warehouse.clock.advance(25 * HOUR_MS);
    await warehouse.upkeep.clean();
    expect([listing(table.location), await sorted(table)]).toEqual([
      ['base_0000002_v'],
      [
        { id: 1, n: 7 },
        { id: 2, n: 0 },
      ],
    ]);
  });
});
