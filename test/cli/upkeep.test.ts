import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openWarehouse } from '../../src/index.ts';
import { COMMAND, skep } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

/** A warehouse whose table `t` has had `commits` inserts and no upkeep. */
async function withDeltas(commits) {
  const warehouse = await openWarehouse(tempFolder(), { upkeep: false });
  const properties = { 'skep.retention.seconds': '0' };
  const table = await warehouse.createTable('t', { schema: 'id INT', transactional: true, properties });
  for (let id = 0; id < commits; id++) await table.insert([{ id }]);
  await warehouse.close();
  return { path: warehouse.path, directories: () => readdirSync(table.location) };
}

const ONE_BASE = [expect.stringMatching(/^base_0000011_v/)];

test('a one-shot command does the compaction and cleaning that it made due', async () => {
  const { path, directories } = await withDeltas(10);
  expect((await skep(['--warehouse', path, '-e', 'INSERT INTO t VALUES (10)'])).status).toBe(0);
  expect(directories()).toEqual(ONE_BASE);
});

test('`skep compactor` works until it is interrupted', async () => {
  const { path, directories } = await withDeltas(11);
  const compactor = spawn(process.execPath, [COMMAND, 'compactor', '--warehouse', path]);
  const closed = once(compactor, 'close');
  try {
    await expect.poll(directories, { timeout: 60_000 }).toEqual(ONE_BASE);
    expect(compactor.exitCode).toBe(null);
  } finally {
    compactor.kill('SIGINT');
    await closed;
  }
});

test('`skep check` names a missing file, and fails', async () => {
  const { path, directories } = await withDeltas(1);
  const file = join(path, 't', directories()[0], 'bucket_00000');
  rmSync(file);
  const { status, stdout } = await skep(['check', '--warehouse', path]);
  expect([status, stdout.split('\t').slice(0, 3)]).toEqual([1, ['missing', 'default.t', file]]);
});
