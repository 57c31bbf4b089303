// Loading, scanning, changing and compacting a table through each way in, small and large, beside delta-rs.

import { join } from 'node:path';
import { checkRows, dataset, python, skep } from '../processes.js';
import { stepByStep } from '../report.js';

const MOST_OBJECT_ROWS = 100_000;
/** What the steps of workloads/interfaces.js leave, worked out by DuckDB. */
const AFTER_CHANGES = `SELECT * REPLACE (if(l_partkey % 100 = 0 AND l_suppkey % 100 <> 7, 'DRONE', l_shipmode) AS l_shipmode)
  FROM source WHERE l_partkey % 100 <> 1`;

/** The peak is that of the process which started the command. */
const withoutCommandPeak = (result) => (result.step.endsWith('command') ? { ...result, peakBytes: undefined } : result);

export function throughEachWay({ folder, threads }, data, label) {
  const input = `${data}.parquet`;
  const output = join(folder, 'after');
  const changes = join(folder, 'changes.parquet');
  const ours = skep('interfaces', { input, output, changes, folder, threads, objectRows: MOST_OBJECT_ROWS });
  for (const table of [0, 1, 2]) checkRows(`${output}-${table}.parquet`, input, AFTER_CHANGES);
  return stepByStep(
    label,
    ours.map(withoutCommandPeak),
    python('delta', 'interfaces', input, folder, MOST_OBJECT_ROWS, changes),
  );
}

export function* interfaces(run) {
  for (const rows of [1000, run.rows]) {
    const label = `${rows.toLocaleString('en-US')} rows`;
    yield [label, () => throughEachWay(run, dataset(run.cache, 'lineitem', rows), label)];
  }
}
