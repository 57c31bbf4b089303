import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Batch } from '../../../src/formats/batch/batch.ts';
import { fixedColumn } from '../../../src/formats/batch/column.ts';
import { INT } from '../../../src/formats/batch/types.ts';
import { job } from '../../../src/formats/workers/job.ts';
import { runInPool } from '../../../src/formats/workers/pool.ts';
import { SharedCopies } from '../../../src/formats/workers/shared-copies.ts';
import { arbitraryBatch, arbitrarySchema, scalarRows } from '../../../src/testing/index.ts';
import { doubled, echo, url } from './tasks.ts';

const numbers = (length, value) =>
  new Batch({ fields: [{ name: 'n', type: INT }] }, [fixedColumn(INT, new Int32Array(length).fill(value))]);
const isShared = (batch) => batch.columns[0].values.buffer instanceof SharedArrayBuffer;

test('a thread reads any shared copy as the batch itself', async () => {
  const batches = arbitrarySchema().chain((schema) => arbitraryBatch(schema, { maxRows: 30 }));
  await fc.assert(
    fc.asyncProperty(batches, async (batch) => {
      const copies = new SharedCopies();
      const sent = [copies.copy(batch), copies.copy(batch)];
      const { input } = await runInPool(job(url, echo, sent, { bytes: 0 }), { threads: 2 });
      expect(scalarRows(input)).toEqual(scalarRows([batch, batch]));
      copies.release();
    }),
    { numRuns: 40 },
  );
});

test('shared memory is bounded and used again, and what finds no room is still copied', () => {
  const copies = new SharedCopies();
  expect(isShared(copies.copy(numbers(3 << 20, 1)))).toBe(false);
  const held = [];
  do held.push(copies.copy(numbers(1 << 20, held.length)));
  while (isShared(held.at(-1)) && held.length < 100);
  expect([isShared(held[0]), isShared(held.at(-1))]).toEqual([true, false]);
  expect(held.map((batch) => batch.columns[0].values.at(-1))).toEqual([...held.keys()]);
  copies.release();
  expect(isShared(copies.copy(numbers(1 << 20, 1)))).toBe(true);
  copies.release();
});

test("a job's output replaces its input, as far as there is room, and is safe until the release", async () => {
  const copies = new SharedCopies();
  const batch = copies.copy(numbers(700_000, 21));
  const work = job(url, doubled, { batch, times: 3 }, { bytes: 0 });
  const { inner, kept } = await copies.runInPool(work, { threads: 2 });
  const others = new SharedCopies();
  others.copy(numbers(1 << 20, -1));
  const arrays = [...inner.copies, kept];
  expect(arrays.map(({ buffer }) => buffer instanceof SharedArrayBuffer)).toEqual([true, true, false, false]);
  expect(arrays.map((array) => array.filter((value) => value === 42).length)).toEqual(arrays.map(() => 700_000));
  copies.release();
  others.release();
});
