// Times skep beside its rivals, checks that their results agree, and prints the ratios. See docs/benchmarks.md.

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, homedir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { compaction } from './compaction.js';
import { floors } from './floors.js';
import { hasPeer } from './processes.js';
import { COMPACTION_CHART, publish } from './publish.js';
import { HEADER, tableRow } from './report.js';
import { files, firstReads, rowObjects, untuned } from './suites/files.js';
import { growth } from './suites/growth.js';
import { imports } from './suites/import.js';
import { interfaces } from './suites/interfaces.js';
import { large } from './suites/large.js';
import { memory } from './suites/memory.js';
import { queries, tpch } from './suites/queries.js';
import { rowFormats } from './suites/row-formats.js';
import { scale } from './suites/scale.js';
import { server } from './suites/server.js';
import { steady } from './suites/steady.js';
import { storage } from './suites/storage.js';
import { tableShapes } from './suites/table-shapes.js';
import { tables } from './suites/tables.js';
import { trino } from './suites/trino.js';

const SUITES = {
  files,
  'row-formats': rowFormats,
  'row-objects': rowObjects,
  untuned,
  'first-reads': firstReads,
  tables,
  'table-shapes': tableShapes,
  interfaces,
  large,
  trino,
  import: imports,
  queries,
  tpch,
  server,
  growth,
  steady,
  scale,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: 'string', default: '6000000' },
    threads: { type: 'string', default: String(availableParallelism()) },
    only: { type: 'string', default: '' },
    chart: { type: 'string', default: 'compaction.svg' },
    publish: { type: 'boolean' },
    cache: { type: 'string', default: join(homedir(), '.cache/skep-bench') },
  },
});
const names = [...Object.keys(SUITES), 'compaction', 'storage', 'memory', 'floors'];
const unknown = positionals.find((name) => !names.includes(name));
if (unknown) throw new Error(`there is no suite '${unknown}'; there are ${names.join(', ')}`);
if (values.publish && values.only) throw new Error('only whole suites can be published');
if (!hasPeer('py')) throw new Error('PyArrow and DuckDB make the data and check the results: run bench/rivals/install');

mkdirSync(values.cache, { recursive: true });
const folder = mkdtempSync(join(values.cache, 'run-'));
const run = { rows: Number(values.rows), threads: Number(values.threads), cache: values.cache, folder };

/** The suite's Markdown, a piece at a time. */
async function* results(suite) {
  const chart = values.publish ? COMPACTION_CHART : values.chart;
  if (suite === 'compaction') return yield compaction({ threads: run.threads, folder, chart });
  if (suite === 'storage') return yield storage(run);
  if (suite === 'memory') return yield memory(run);
  if (suite === 'floors') return yield floors(run);
  yield HEADER;
  for (const [name, measure] of SUITES[suite](run)) {
    if (!new RegExp(values.only, 'i').test(name)) continue;
    for (const result of [await measure()].flat()) yield tableRow({ name, ...result });
  }
}

console.log(`${run.rows} rows, ${run.threads} threads, ${cpus()[0].model}, Node ${process.versions.node}`);
try {
  for (const suite of positionals.length > 0 ? positionals : names) {
    console.log(`\n### ${suite}\n`);
    const lines = [];
    for await (const line of results(suite)) {
      console.log(line);
      lines.push(line);
    }
    if (values.publish) publish(suite, lines.join('\n'));
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
