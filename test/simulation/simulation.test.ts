import { afterAll, beforeAll, expect, test } from 'vitest';
import { CompiledCopy } from './compiled-copy.ts';
import { HIVE_FAULTS } from './hive-faults.ts';
import { SITUATIONS } from './machine/trace.ts';
import type { Summary } from './main.ts';

const SEEDS = 300;

let copy: CompiledCopy;
let summary: Summary;
beforeAll(() => {
  copy = new CompiledCopy();
  summary = copy.simulate(1, SEEDS);
});
afterAll(() => copy.remove());

test('every seed agrees with the model', () => {
  expect(summary).toMatchObject({ failures: [], passed: SEEDS });
});

test('the seeds reach every fault and race', () => {
  expect(SITUATIONS.filter((situation) => !(summary.reached[situation] > 0))).toEqual([]);
});

test('a seed gives the same trace in another process, whatever ran before it', () => {
  const { digests } = copy.simulate(SEEDS - 19, 20);
  expect(new Set(Object.values(digests)).size).toBe(20);
  expect(summary.digests).toMatchObject(digests);
});

test("each of Hive's faults still has its place in the code", () => {
  for (const fault of HIVE_FAULTS) expect(copy.withFault(fault, () => true)).toBe(true);
});
