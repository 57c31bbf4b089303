import assert from 'node:assert/strict';
import { listed, type ModelTable, without } from '../model/model.ts';
import { someFilter } from '../model/statements.ts';
import type { Client } from './client.ts';

/** The snapshot is one of the versions that were the latest while the scan ran. */
export async function readLatest(client: Client, table = client.someTable()): Promise<void> {
  const { text, where, matches } = someFilter(client.machine.random);
  const first = table.latest;
  client.process.log(`reads ${table.shape.name} where ${text}`);
  const found = listed(await (await client.open(table)).scan({ where }).toArray());
  const allowed = table.versions.slice(first).map(({ rows }) => listed(rows.filter(matches)));
  assert(allowed.includes(found), `a scan gave [${found}], and not one of [${allowed.join('], [')}]`);
}

/** It asks by number, or by time where that can mean no other version. */
export async function readVersion(
  client: Client,
  table = client.someTable(),
  version = client.machine.random.between(0, table.latest),
): Promise<void> {
  const { rows, timeMs } = table.versions[version];
  const lastByThen = (): number => table.versions.findLastIndex((other) => other.timeMs <= timeMs);
  const isByTime = client.machine.random.chance(0.2) && lastByThen() === version;
  client.process.log(`reads version ${version} of ${table.shape.name}${isByTime ? ' by its time' : ''}`);
  const read = async (): Promise<void> => {
    const found = await (await client.open(table)).scan({ asOf: isByTime ? new Date(timeMs) : version }).toArray();
    // A commit made meanwhile can have the same time, or after a clock jump an earlier one.
    if (isByTime && lastByThen() !== version) return;
    assert.equal(listed(found), listed(rows), `version ${version} of ${table.shape.name}`);
    if (version < table.latest) client.machine.trace.reach('past version read');
  };
  await client.excusing(read, { HISTORY_EXPIRED: () => client.mayHaveExpired(table, version) });
}

function checkChanges(table: ModelTable, version: number, changes: readonly Record<string, unknown>[]): void {
  const [before, after] = [table.versions[version - 1]?.rows ?? [], table.versions[version].rows];
  const ofType = (...types: unknown[]) => changes.filter((row) => types.includes(row._change_type));
  const place = `version ${version} of ${table.shape.name}`;
  assert.equal(listed(ofType('delete', 'update_preimage')), listed(without(before, after)), `old rows of ${place}`);
  assert.equal(listed(ofType('insert', 'update_postimage')), listed(without(after, before)), `new rows of ${place}`);
  assert.equal(ofType('update_preimage').length, ofType('update_postimage').length, `images of ${place}`);
}

export async function readChanges(
  client: Client,
  table = client.someTable(),
  from = client.machine.random.between(0, table.latest),
): Promise<void> {
  const to = table.latest;
  client.process.log(`reads the changes of ${table.shape.name} from ${from} to ${to}`);
  const read = async (): Promise<void> => {
    const changes = await (await client.open(table)).changes({ from, to }).toArray();
    for (let version = from; version <= to; version++) {
      const ofVersion = changes.filter((row) => Number(row._commit_version) === version);
      checkChanges(table, version, ofVersion);
    }
    if (changes.length > 0) client.machine.trace.reach('change feed read');
  };
  await client.excusing(read, { HISTORY_EXPIRED: () => client.mayHaveExpired(table, Math.max(0, from - 1)) });
}
