// The formats that hold rows one after another, beside Hive and, for JSON, Arrow and DuckDB.

import { copyFileSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { formatSchema, openFile } from 'skep';
import { checkRows, dataset, hiveSeconds, python, skep } from '../processes.js';

const FORMATS = { SequenceFile: 'sequencefile', RCFile: 'rcfile', Avro: 'avro' };

/** Hive writes a table from ORC and reads it back, each twice so that its compiler has warmed up. */
function timeHive(run, data, schema, format) {
  const source = join(run.folder, `source-${format}`);
  mkdirSync(source);
  copyFileSync(`${data}.snappy.orc`, join(source, 'rows'));
  const write = `INSERT OVERWRITE TABLE t SELECT * FROM source`;
  const read = 'SELECT sum(hash(*)) FROM t';
  const warehouse = join(run.folder, `hive-${format}`);
  const seconds = hiveSeconds(warehouse, [
    `CREATE EXTERNAL TABLE source (${schema}) STORED AS ORC LOCATION '${source}'`,
    `CREATE TABLE t (${schema}) STORED AS ${format}`,
    ...[write, read, write, read],
  ]);
  if (!seconds) return undefined;
  const table = join(warehouse, 't');
  const file = readdirSync(table).find((name) => !name.startsWith('.'));
  return { write: seconds.at(-2), read: seconds.at(-1), file: join(table, file) };
}

async function besideHive(run, data, name, format) {
  const hive = timeHive(run, data, formatSchema((await openFile(`${data}.parquet`)).schema), format);
  const rival = (action) => [hive ? { rival: 'Hive', seconds: hive[action] } : { missing: 'Java' }];
  const output = join(run.folder, `written.${format}`);
  const writeOptions = { format, compression: 'none' };
  const [written] = skep('files', 'convert', {
    input: `${data}.snappy.orc`,
    output,
    threads: run.threads,
    writeOptions,
  });
  const job = { input: hive?.file ?? output, threads: run.threads, schemaFrom: `${data}.parquet` };
  const [read] = skep('files', 'read', job);
  for (const input of [output, job.input]) {
    skep('files', 'copy', { ...job, input, output: join(run.folder, 'read.parquet') });
    checkRows(join(run.folder, 'read.parquet'), `${data}.parquet`);
  }
  return [
    { name: `Read ${name}`, ours: read, rivals: rival('read'), target: 5 },
    { name: `ORC to ${name}`, ours: written, rivals: rival('write'), target: 5 },
  ];
}

function json({ folder, threads }, data) {
  const path = join(folder, 'rows.jsonl');
  const [{ seconds, bytes }] = skep('files', 'write', { input: `${data}.arrow`, output: path, threads });
  checkRows(path, `${data}.parquet`);
  const writers = python('py', 'files', 'write', `${data}.arrow`, threads, path);
  const job = { input: path, threads, schemaFrom: `${data}.parquet` };
  const [read] = skep('files', 'read', job);
  skep('files', 'copy', { ...job, output: join(folder, 'read.parquet') });
  checkRows(join(folder, 'read.parquet'), `${data}.parquet`);
  return [
    { name: 'Read JSON lines', ours: read, rivals: python('py', 'files', 'read', path, threads), target: 1 },
    { name: 'Write JSON lines', ours: { seconds, bytes }, rivals: writers, target: 1 },
  ];
}

export function* rowFormats(run) {
  const data = () => dataset(run.cache, 'lineitem', Math.ceil(run.rows / 6));
  for (const [name, format] of Object.entries(FORMATS)) yield [name, () => besideHive(run, data(), name, format)];
  yield ['JSON', () => json(run, data())];
}
