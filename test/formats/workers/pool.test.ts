import { threadId } from 'node:worker_threads';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { job } from '../../../src/formats/workers/job.ts';
import { runInPool, runJobs, streamJobs } from '../../../src/formats/workers/pool.ts';
import { arbitraryBatch, arbitrarySchema, scalarRows } from '../../../src/testing/index.ts';
import { echo, exit, fail, url, words } from './tasks.ts';

const large = { bytes: 1 << 30 };
const two = { threads: 2 };
const threadsUsed = async (cost, options) => {
  const outputs = await runJobs(
    [1, 2, 3].map((input) => job(url, echo, input, cost)),
    options,
  );
  expect(outputs.map((output) => output.input)).toEqual([1, 2, 3]);
  return new Set(outputs.map((output) => output.threadId));
};

test('small jobs, inline jobs and threads: 1 stay on the calling thread', async () => {
  expect(await threadsUsed({ bytes: 10 }, two)).toEqual(new Set([threadId]));
  expect(await threadsUsed({ ...large, inline: true }, two)).toEqual(new Set([threadId]));
  expect(await threadsUsed(large, { threads: 1 })).toEqual(new Set([threadId]));
});

test('large jobs are shared out', async () => {
  const used = await threadsUsed(large, two);
  expect([used.size, used.has(threadId)]).toEqual([2, false]);
});

test('any batch crosses to a thread and back unchanged', async () => {
  const batches = arbitrarySchema().chain((schema) => arbitraryBatch(schema, { maxRows: 30 }));
  await fc.assert(
    fc.asyncProperty(batches, async (batch) => {
      const expected = scalarRows([batch, batch]);
      const { input } = await runInPool(job(url, echo, { both: [batch.copy(), batch] }, large), two);
      expect(scalarRows(input.both)).toEqual(expected);
    }),
    { numRuns: 40 },
  );
});

test('streams come in order, and share each dictionary across their batches', async () => {
  const jobs = ['a', 'b', 'c', 'd', 'e'].map((word) => job(url, words, { word, count: 3 }, large));
  const seen = [];
  const dictionaries = new Set();
  for await (const batch of streamJobs(jobs, two)) {
    seen.push(batch.slice(0, 1).toRows()[0].word + batch.firstRow);
    dictionaries.add(batch.columns[0].dictionary);
    batch.release();
  }
  expect(seen.join('')).toBe('a0a1a2b0b1b2c0c1c2d0d1d2e0e1e2');
  expect(dictionaries.size).toBe(5);
});

test('a stream waits for its consumer, lets other jobs by, and ends when it is left', async () => {
  const progress = [0, 1].map(() => new Int32Array(new SharedArrayBuffer(4)));
  const jobs = progress.map((counter) => job(url, words, { word: 'a', count: 1e9, progress: counter }, large));
  for await (const _ of streamJobs(jobs, two)) {
    for (let i = 0; i < 200; i++) await runInPool(job(url, echo, i, large), two);
    expect(Math.max(progress[0][0], progress[1][0])).toBeLessThan(100);
    break;
  }
  expect(progress.map((counter) => counter[0])).toEqual([-1, -1]);
});

test('an error keeps its code, and a dead thread is replaced', async () => {
  await expect(runInPool(job(url, fail, null, large), two)).rejects.toMatchObject({
    code: 'CONFLICT',
    message: 'as asked',
  });
  await expect(runInPool(job(url, exit, null, large), two)).rejects.toMatchObject({ code: 'INTERNAL' });
  expect((await threadsUsed(large, two)).size).toBe(2);
});

test('a signal cancels, and a bad thread count is refused', async () => {
  const jobs = [job(url, echo, 1, large)];
  await expect(runJobs(jobs, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'CANCELLED' });
  await expect(runJobs(jobs, { threads: 0 })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});
