// The memory that streaming ten copies of `lineitem` into each format, and reading them back, takes.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { skep } from '../processes.js';
import { digits, mebibytes } from '../report.js';
import { copies } from './large.js';

const FORMATS = ['orc', 'parquet', 'text', 'sequencefile', 'rcfile', 'avro', 'json'];

/** Gives a Markdown table. */
export function memory(run) {
  const input = `${copies(run)}.parquet`;
  const lines = FORMATS.map((format) => {
    const output = join(run.folder, 'streamed');
    const [{ seconds, peakBytes }] = skep('files', 'roundTrip', {
      input,
      output,
      threads: run.threads,
      writeOptions: { format },
    });
    rmSync(output);
    return `| ${format} | ${digits(seconds)} | ${mebibytes(peakBytes)} |`;
  });
  return ['| Format | Seconds | Peak, MiB |', '| --- | --: | --: |', ...lines].join('\n');
}
