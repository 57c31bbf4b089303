// A stream of commits under one compaction policy: compaction.js JSON

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { batchFromRows, openWarehouse } from 'skep';
import { bestSeconds, drain, report } from './timing.js';

const SCHEMA = 'id BIGINT, lot INT, price DOUBLE, status STRING, note STRING';
const STATUSES = ['open', 'packed', 'shipped', 'returned'];
/** Each row is in one lot, and deletes take whole lots, so they are scattered over the files. */
const LOTS = 10_000;
const BATCH_ROWS = 16_384;
const SCANS = 20;

const { rows, deltas, deleted, buckets, threads, folder, policy } = JSON.parse(process.argv[2]);
const deletedLots = Math.round(deleted * LOTS);
// The upkeep runs between the commits, so that its time can be told from theirs.
const warehouse = await openWarehouse(join(folder, `compaction-${policy.key}`), { upkeep: false, threads });
const table = await warehouse.createTable('orders', {
  schema: SCHEMA,
  bucketing: buckets > 0 ? { columns: ['id'], count: buckets } : undefined,
  properties: policy.properties,
  transactional: true,
});

const firstIdOf = (delta) => Math.floor((delta * rows) / deltas);
const liveBytes = async () => (await table.size()).bytes;

function rowOf(id) {
  const hash = Math.imul(id + 1, 0x9e3779b1) >>> 0;
  const note = `order ${hash.toString(36)} of ${id}`;
  return { id, lot: hash % LOTS, price: (hash >>> 12) / 100, status: STATUSES[hash >>> 30], note };
}

function batchesOf(delta) {
  const batches = [];
  for (let start = firstIdOf(delta); start < firstIdOf(delta + 1); start += BATCH_ROWS) {
    const length = Math.min(BATCH_ROWS, firstIdOf(delta + 1) - start);
    const objects = Array.from({ length }, (_, index) => rowOf(start + index));
    batches.push(batchFromRows(objects, table.schema));
  }
  return batches;
}

/** Inserts the delta's rows, and deletes a share of those of the one before. */
function commit(delta, batches) {
  return warehouse.transaction(async (transaction) => {
    const orders = await transaction.openTable('orders');
    await orders.insert(batches);
    if (delta === 0 || deletedLots === 0) return;
    await orders.delete({
      where: `id >= ${firstIdOf(delta - 1)} AND id < ${firstIdOf(delta)} AND lot < ${deletedLots}`,
    });
  });
}

async function compactAfter(commits) {
  if (commits % policy.majorEvery === 0) await table.compact('major');
  await warehouse.upkeep.runDue();
}

function rowsAfter(commits) {
  let count = firstIdOf(commits);
  for (let id = 0; id < firstIdOf(commits - 1); id++) if (rowOf(id).lot < deletedLots) count--;
  return count;
}

function scanSeconds(commits) {
  const expected = rowsAfter(commits);
  return bestSeconds(async () => assert.equal(await drain(table.scan()), expected));
}

const result = { commitSeconds: 0, compactSeconds: 0, ingestedBytes: 0, scans: [] };
// The catalog forgets old compactions, so they are gathered as they happen.
const compactions = new Map();
for (let commits = 1; commits <= deltas; commits++) {
  const batches = batchesOf(commits - 1);
  const bytesBefore = await liveBytes();
  result.commitSeconds += await bestSeconds(() => commit(commits - 1, batches), 1);
  result.ingestedBytes += (await liveBytes()) - bytesBefore;
  for (const batch of batches) batch.release();
  result.compactSeconds += await bestSeconds(() => compactAfter(commits), 1);
  for (const compaction of await warehouse.compactions()) compactions.set(compaction.id, compaction);
  if (commits === 1 || commits === deltas || commits % Math.ceil(deltas / SCANS) === 0) {
    result.scans.push([commits, await scanSeconds(commits)]);
  }
}
const done = [...compactions.values()].filter(({ state }) => state !== 'refused');
for (const { state, reason } of done) assert.notEqual(state, 'failed', reason);
const { numFiles, bytes } = await table.size();
const majorSeconds = await bestSeconds(() => table.compact('major'), 1);
assert.equal(await drain(table.scan()), rowsAfter(deltas));
report({
  ...result,
  compactions: done.length,
  rewrittenBytes: done.reduce((sum, { bytesWritten }) => sum + bytesWritten, 0),
  liveFiles: numFiles,
  liveBytes: bytes,
  majorSeconds,
  compactedBytes: await liveBytes(),
});
await warehouse.close();
