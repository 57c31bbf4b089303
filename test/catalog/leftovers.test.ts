// What must be synced or remembered, so that no crash leaves a directory that the catalog does not know.

import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fails, HOUR_MS, hookedStorage, ids, is, listing, rows, stallAt, stock, warehouseWith } from './support.ts';

async function syncedBy(storage, work) {
  const synced = [];
  storage.hook = (method, path) => method === 'syncDirectory' && synced.push(path);
  await work();
  return synced;
}

test('an abort is forgotten only after its folders are synced, even if they look clean', async () => {
  const storage = hookedStorage();
  const { warehouse, table } = await stock({ partitionBy: 'p STRING' }, { storage });
  const tx = await warehouse.begin();
  await (await tx.openTable('t')).insert([{ id: 1, p: 'a' }]);
  await tx.rollback();
  expect(await syncedBy(storage, () => warehouse.upkeep.clean())).toContain(join(table.location, 'p=a'));
  expect(await warehouse.transactions()).toEqual([]);
});

test("the removal of a purged table's folder is synced", async () => {
  const storage = hookedStorage();
  const { warehouse } = await stock({}, { storage });
  expect(await syncedBy(storage, () => warehouse.dropTable('t', { purge: true }))).toContain(warehouse.path);
});

test('a new table syncs the name of a folder that a dead process made', async () => {
  const storage = hookedStorage();
  const warehouse = await warehouseWith({ storage });
  mkdirSync(join(warehouse.path, 't'));
  const create = () => warehouse.createTable('t', { schema: 'id INT', transactional: true });
  expect(await syncedBy(storage, create)).toContain(warehouse.path);
});

test('what a writer makes long after its time-out is removed, though it never says that it failed', async () => {
  const storage = hookedStorage();
  const { warehouse, table } = await stock({}, { storage });
  const stalled = stallAt(storage, (method) => method === 'makeDirectory');
  const tx = await warehouse.begin();
  const insert = (await tx.openTable('t')).insert(rows(1));
  const resume = await stalled;
  warehouse.clock.advance(HOUR_MS);
  await warehouse.upkeep.runDue();
  resume();
  await insert;
  expect([listing(table.location).length, (await warehouse.check()).problems]).toEqual([1, []]);
  warehouse.clock.advance(8 * 24 * HOUR_MS);
  await warehouse.upkeep.runDue();
  expect(listing(table.location)).toEqual([]);
});

test('a rebalance never makes a second base with the same write id', async () => {
  const { warehouse, table } = await stock({ partitionBy: 'p STRING' });
  const partition = { p: 'a' };
  await table.overwrite(rows(1, 2, 3), { partition });
  const tx = await warehouse.begin();
  await (await tx.openTable('t')).insert(rows(4), { partition: { p: 'b' } });
  await fails(table.compact('rebalance', { partition }), 'CONFLICT', 'must wait for open writes');
  await tx.commit();
  await table.compact('rebalance', { partition, buckets: 2 });
  await table.delete({ where: is('id', 3) });
  expect(readdirSync(join(table.location, 'p=a'))).toEqual([
    'base_0000001',
    expect.stringMatching(/^base_0000003_v/),
    'delete_delta_0000004_0000004_0000',
  ]);
  expect([await ids(table), await ids(table, { asOf: 1 })]).toEqual([
    [1, 2, 4],
    [1, 2, 3],
  ]);
});

test('a transaction that has lost its pin fails, and never sees a part of its snapshot', async () => {
  const { warehouse, table } = await stock();
  await table.insert(rows(1));
  await table.insert(rows(2));
  const tx = await warehouse.begin();
  const mine = await tx.openTable('t');
  await mine.insert(rows(3));
  warehouse.clock.advance(HOUR_MS);
  await warehouse.upkeep.runDue();
  await table.compact('major');
  warehouse.clock.advance(25 * HOUR_MS);
  await warehouse.upkeep.runDue();
  await expect(mine.delete()).rejects.toMatchObject({ code: 'ABORTED' });
});
