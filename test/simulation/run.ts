// `run.ts FIRST COUNT` simulates that many seeds. With `--trace` it prints every step, and `--bail` stops at a failure.

import { spawnSync } from 'node:child_process';
import { CompiledCopy } from './compiled-copy.ts';

const copy = new CompiledCopy();
process.exitCode = spawnSync(process.execPath, [copy.main, ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1;
copy.remove();
