// Reading and writing loose files. Each case is a name and a function that measures it.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkRows, dataset, javascriptRivals, python, skep } from '../processes.js';

const TEXT = { format: 'text', delimiter: '|' };
/** The share of `--rows` that gives each data set a like size. */
const SHARES = { lineitem: 1, events: 1 / 2 };
const UNTUNED_SHARES = {
  wide: 1 / 100,
  'long-text': 1 / 12,
  sparse: 1,
  nested: 1 / 2,
  'big-decimals': 1 / 2,
  random: 1,
};

export function rowsOf(name, rows) {
  return Math.ceil(rows * (SHARES[name] ?? UNTUNED_SHARES[name]));
}

function rivals(action, input, threads, output, copies) {
  const args = [action, input, threads, ...(output ? [output, copies] : [])];
  const isParquet = (output ?? input).endsWith('.parquet');
  return [...python('py', 'files', ...args), ...(isParquet ? python('polars', 'polars_files', ...args) : [])];
}

export function reading({ folder }, data, extension, threads, target) {
  const input = `${data}.${extension}`;
  const job = { input, threads, ...(extension === 'tbl' && { readOptions: TEXT, schemaFrom: `${data}.parquet` }) };
  const [ours] = skep('files', 'read', job);
  const output = join(folder, 'read.parquet');
  skep('files', 'copy', { ...job, output });
  checkRows(output, `${data}.parquet`);
  return { ours, rivals: rivals('read', input, threads), target };
}

/** It writes the rows `copies` times over, and `expected` holds what that gives. */
export function writing({ folder }, data, extension, threads, target, { copies = 1, expected = data } = {}) {
  const output = join(folder, `written.${extension}`);
  const writeOptions = extension === 'tbl' ? TEXT : {};
  const [{ seconds, bytes }] = skep('files', 'write', {
    input: `${data}.arrow`,
    output,
    threads,
    writeOptions,
    copies,
  });
  checkRows(output, `${expected}.parquet`);
  rmSync(output);
  return { ours: { seconds, bytes }, rivals: rivals('write', `${data}.arrow`, threads, output, copies), target };
}

function* bothWays(run, name, target) {
  const data = () => dataset(run.cache, name, rowsOf(name, run.rows));
  const { threads } = run;
  if (target > 1) yield [`Read ORC, one thread, ${name}`, () => reading(run, data(), 'snappy.orc', 1, target)];
  yield [`Read ORC, ${name}`, () => reading(run, data(), 'snappy.orc', threads, target)];
  if (target > 1) yield [`Write ORC, one thread, ${name}`, () => writing(run, data(), 'orc', 1, target)];
  yield [`Write ORC, ${name}`, () => writing(run, data(), 'orc', threads, target === 2 ? 4 : target)];
  yield [`Read Parquet, ${name}`, () => reading(run, data(), 'parquet', threads, target)];
  yield [`Write Parquet, ${name}`, () => writing(run, data(), 'parquet', threads, target)];
}

export function* files(run) {
  for (const name of Object.keys(SHARES)) yield* bothWays(run, name, 2);
  const { threads } = run;
  const lineitem = () => dataset(run.cache, 'lineitem', run.rows);
  for (const codec of ['zlib', 'zstd']) {
    yield [`Read ORC, ${codec}, lineitem`, () => reading(run, lineitem(), `${codec}.orc`, threads, 2)];
  }
  yield ['Read text, lineitem', () => reading(run, lineitem(), 'tbl', threads, 2)];
  yield ['Write text, lineitem', () => writing(run, lineitem(), 'tbl', threads, 1)];
}

export function* untuned(run) {
  for (const name of Object.keys(UNTUNED_SHARES)) yield* bothWays(run, name, 1);
  for (const [name, measure] of bothWays({ ...run, rows: 1000 }, 'lineitem', 1)) {
    yield [`${name}, 1,000 rows`, measure];
  }
}

/** Each contestant's first read in its process, once its library is imported. */
export function* firstReads(run) {
  const first = (result) => ({ ...result, seconds: result.firstSeconds });
  for (const rows of [1000, run.rows]) {
    for (const [format, extension] of Object.entries({ ORC: 'snappy.orc', Parquet: 'parquet' })) {
      const measure = () => {
        const { ours, rivals, target } = reading(run, dataset(run.cache, 'lineitem', rows), extension, run.threads, 1);
        return { ours: first(ours), rivals: rivals.map(first), target };
      };
      yield [`First read of ${format}, ${rows.toLocaleString('en-US')} rows`, measure];
    }
  }
}

export function* rowObjects(run) {
  const input = () => `${dataset(run.cache, 'lineitem', Math.ceil(run.rows / 12))}.parquet`;
  const output = join(run.folder, 'rows.parquet');
  for (const action of ['read', 'write']) {
    const measure = () => {
      const [{ seconds }] = skep('files', `${action}Rows`, { input: input(), output, threads: run.threads });
      if (action === 'write') checkRows(output, input());
      return { ours: { seconds }, rivals: javascriptRivals(action, input(), output), target: 2 };
    };
    yield [`${action === 'read' ? 'Parquet to' : 'Parquet from'} row objects, a twelfth of lineitem`, measure];
  }
}
