// Runs seeds in a compiled copy: `node main.js FIRST COUNT [--trace] [--json] [--bail]`. See run.ts.

import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { messageOf } from '../../src/formats/errors.ts';
import { Catalog } from './machine/catalog.ts';
import { SITUATIONS, Trace } from './machine/trace.ts';
import { simulate } from './simulate.ts';

export interface Summary {
  passed: number;
  readonly failures: { seed: number; message: string }[];
  /** In how many runs each situation came about. */
  readonly reached: Record<string, number>;
  /** With `--json`: a hash of each seed's trace. */
  readonly digests: Record<number, string>;
}

const LAZILY_LOADED = [
  'acid',
  'formats/compression',
  'formats/expression',
  'formats/files',
  'formats/keys',
  'formats/orc',
];
const SEEDS_PER_PROGRESS_LINE = 1000;

/** Loading a module takes real time, which the scheduler does not wait for. */
async function loadModules(): Promise<void> {
  for (const name of LAZILY_LOADED) {
    const folder = new URL(`../../src/${name}/`, import.meta.url);
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.js'));
    for (const file of files) await import(new URL(file, folder).href);
  }
}

const flag = { type: 'boolean' } as const;
const { positionals, values } = parseArgs({ allowPositionals: true, options: { trace: flag, json: flag, bail: flag } });
const [first = 1, count = 1000] = positionals.map(Number);
const print = values.json ? () => {} : console.log;
if (!(Number.isInteger(first) && Number.isInteger(count) && count > 0)) throw new Error('usage: run.ts FIRST COUNT');

await loadModules();
const catalog = await Catalog.create();
const reached = Object.fromEntries(SITUATIONS.map((situation) => [situation, 0]));
const summary: Summary = { passed: 0, failures: [], reached, digests: {} };

for (let seed = first; seed < first + count && !(values.bail && summary.failures.length > 0); seed++) {
  const trace = new Trace();
  try {
    await simulate(seed, catalog, trace);
    summary.passed++;
  } catch (error) {
    const message = messageOf(error).replaceAll(/\s+/g, ' ');
    summary.failures.push({ seed, message });
    print(`seed ${seed} fails: ${message}`);
    trace.log(String((error as Error).stack));
  }
  for (const situation of trace.reached) reached[situation]++;
  if (values.trace) print(trace.lines.join('\n'));
  if (values.json) summary.digests[seed] = createHash('sha1').update(trace.lines.join('\n')).digest('hex');
  if ((seed - first + 1) % SEEDS_PER_PROGRESS_LINE === 0) print(`up to seed ${seed}: ${summary.passed} passed`);
  // Native buffers are freed only when the event loop turns.
  await nextTurn();
}

if (count > 1)
  for (const [situation, runs] of Object.entries(reached)) print(`${String(runs).padStart(8)}  ${situation}`);
print(`${summary.passed} of ${count} seeds passed`);
if (values.json) console.log(JSON.stringify(summary));
process.exitCode = summary.failures.length > 0 ? 1 : 0;
