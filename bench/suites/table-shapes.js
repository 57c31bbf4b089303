// Tables that nobody tuned for, made of a sixth of `lineitem`, beside delta-rs.

import { join } from 'node:path';
import { checkRows, dataset, python, skep } from '../processes.js';
import { stepByStep } from '../report.js';

const UPDATED = `SELECT * REPLACE (if(l_partkey % 100 = 0, 'DRONE', l_shipmode) AS l_shipmode) FROM source`;

function measure({ cache, rows, folder, threads }, shape, label, deltas, expected) {
  const input = `${dataset(cache, 'lineitem', Math.ceil(rows / 6))}.parquet`;
  const output = join(folder, 'after.parquet');
  const ours = skep('table-shapes', shape, { input, output, folder, threads, deltas });
  checkRows(output, input, expected);
  return stepByStep(label, ours, python('delta', 'table_shapes', shape, input, folder, deltas));
}

export function* tableShapes(run) {
  const deltas = Math.ceil(run.rows / 1200);
  const shapes = {
    skewed: ['Skewed bucket keys', UPDATED],
    halved: ['Half the rows deleted', 'FROM source WHERE l_partkey % 2 = 1'],
    partitions: ['10,000 partitions', UPDATED],
    deltas: [`${deltas.toLocaleString('en-US')} deltas`, `FROM (FROM source LIMIT 100), range(${deltas})`],
  };
  for (const [shape, [label, expected]] of Object.entries(shapes)) {
    yield [label, () => measure(run, shape, label, deltas, `SELECT COLUMNS('^l_') FROM (${expected})`)];
  }
}
