// `lineitem` in a transactional table of four buckets, beside delta-rs.

import { join } from 'node:path';
import { checkRows, dataset, python, skep } from '../processes.js';

/** What the steps of workloads/tables.js leave, worked out by DuckDB. */
const AFTER_CHANGES = `SELECT * REPLACE (CASE WHEN l_suppkey % 100 = 7 THEN l_shipmode WHEN l_orderkey = 401 THEN 'KITE'
  WHEN l_partkey % 100 = 0 THEN 'DRONE' ELSE l_shipmode END AS l_shipmode)
  FROM source WHERE l_partkey % 100 <> 1 OR l_suppkey % 100 = 7`;

/** Each row's name, its step, its target, and the step of delta-rs or of skep itself that it is held against. */
const ROWS = [
  ['Load from Parquet', 'load', 2],
  ['Update 1%, scattered', 'update', 15],
  ['Delete 1%, scattered', 'delete', 45],
  ['Update one order by its bucket key', 'update one', 250],
  ['Merge 1%', 'merge', 20],
  ['Scan after those changes', 'scan changed', 1 / 1.15, { own: 'scan clean', label: "skep's clean scan" }],
  ['Major compaction after those changes', 'compact changed', 3],
  ['Major compaction after appends only', 'compact appended', 15],
  ['500 commits of 100 rows', 'commits', 4],
  ['Compact those commits', 'compact commits', 2],
  ['500 appends of 10 rows among 64 callers', 'group commits', 50, { theirs: 'commits' }],
  [
    'Commit during compaction, 99th percentile',
    'latency compacting',
    1 / 3,
    { own: 'latency idle', label: 'skep idle' },
  ],
];

function measure({ cache, rows, folder, threads }) {
  const input = `${dataset(cache, 'lineitem', rows)}.parquet`;
  const job = { input, output: join(folder, 'after.parquet'), folder, threads };
  const ours = ['changes', 'appends', 'commits'].flatMap((workload) => skep('tables', workload, job));
  checkRows(job.output, input, AFTER_CHANGES);
  const theirs = python('delta', 'tables', input, folder);
  const own = (step) => ours.find((result) => result.step === step);
  return ROWS.map(([name, step, target, against = { theirs: step }]) => {
    const rivals = against.own
      ? [{ ...own(against.own), rival: against.label }]
      : theirs.filter((result) => result.missing || result.step === against.theirs);
    return { name, ours: own(step), rivals, target };
  });
}

export function* tables(run) {
  yield ['Tables', () => measure(run)];
}
