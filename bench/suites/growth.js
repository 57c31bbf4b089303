// Load, update, delete, scan and compact a table, and then one with ten times the rows, partitions, deltas or columns.

import { dataset, skep } from '../processes.js';

const SMALLER_SIZES = { rows: 1, partitions: 1000, deltas: 500, columns: 100 };

function measure({ cache, rows, folder, threads }, workload, size) {
  const input = `${dataset(cache, 'lineitem', rows)}.parquet`;
  const [smaller, larger] = [size, 10 * size].map((each) => {
    const steps = skep('growth', workload, { input, folder, threads, size: each });
    return { seconds: steps.reduce((sum, step) => sum + step.seconds, 0), peakBytes: steps.at(-1).peakBytes };
  });
  return { ours: larger, rivals: [{ rival: 'A tenth of them', seconds: smaller.seconds }], target: 1 / 11 };
}

export function* growth(run) {
  for (const [workload, size] of Object.entries(SMALLER_SIZES)) {
    const count = 10 * (workload === 'rows' ? run.rows : size);
    yield [`${count.toLocaleString('en-US')} ${workload}`, () => measure(run, workload, size)];
  }
}
