import assert from 'node:assert/strict';
import type { CompactionKind } from '../../../src/catalog/api/reports.ts';
import type { Client } from './client.ts';

export async function compact(client: Client): Promise<void> {
  const { random } = client.machine;
  const table = client.someTable();
  const { name, isBucketed, isInsertOnly } = table.shape;
  const kind = random.pick<CompactionKind>(['minor', 'major', isBucketed || isInsertOnly ? 'minor' : 'rebalance']);
  const options = { wait: random.chance(0.9), buckets: kind === 'rebalance' ? random.between(1, 2) : undefined };
  client.process.log(`asks for a ${kind} compaction of ${name}`);
  await client.excusing(async () => (await client.open(table)).compact(kind, options), { CONFLICT: () => true });
}

export async function clean({ process }: Client): Promise<void> {
  process.log('expires and cleans');
  await process.warehouse.upkeep.expire();
  await process.warehouse.upkeep.clean();
}

export function runDue({ process }: Client): Promise<void> {
  process.log('does the upkeep that is due');
  return process.warehouse.upkeep.runDue();
}

/** For a warehouse at rest. */
export async function checkFiles({ process }: Client): Promise<void> {
  process.log('checks the warehouse');
  const { problems } = await process.warehouse.check();
  assert.equal(problems.map(({ message }) => message).join('; '), '', 'the problems that `check` finds');
}
