// Ten copies of `lineitem`, read and written as a file, and then put through each way into a table.

import { join } from 'node:path';
import { dataset, generated } from '../processes.js';
import { reading, writing } from './files.js';
import { throughEachWay } from './interfaces.js';

const COPIES = 10;

function writingCopies(run, extension, target) {
  const data = dataset(run.cache, 'lineitem', run.rows);
  return writing(run, data, extension, run.threads, target, { copies: COPIES, expected: copies(run) });
}

export function copies({ cache, rows }) {
  const source = `${dataset(cache, 'lineitem', rows)}.parquet`;
  return join(generated(cache, `lineitem-${rows}-copies`, 'repeat', source, COPIES), 'lineitem');
}

export function* large(run) {
  const label = `${(COPIES * run.rows).toLocaleString('en-US')} rows`;
  yield [`${label}: read ORC`, () => reading(run, copies(run), 'snappy.orc', run.threads, 2)];
  yield [`${label}: read Parquet`, () => reading(run, copies(run), 'parquet', run.threads, 2)];
  yield [`${label}: write ORC`, () => writingCopies(run, 'orc', 4)];
  yield [`${label}: write Parquet`, () => writingCopies(run, 'parquet', 2)];
  yield [label, () => throughEachWay(run, copies(run), label)];
}
