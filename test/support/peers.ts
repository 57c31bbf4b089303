import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { shared, tempFolder } from './folders.ts';

const peers = process.env.SKEP_PEERS ?? join(homedir(), '.cache/skep-peers');
const pythonPath = join(peers, 'py/bin/python');
const hivePath = join(shared, 'peers/hive');

export const hasPython = existsSync(pythonPath);
export const hasHive = hasPython && existsSync(hivePath);

async function stdoutOf(program, args) {
  const { stdout } = await promisify(execFile)(program, args, { maxBuffer: 1 << 28 });
  return stdout;
}

/** Runs Python source that may import PyArrow and DuckDB, and gives what it printed. */
export const python = (source, ...args) => stdoutOf(pythonPath, ['-c', source, ...args]);

/** Runs a script in real Hive and gives the rows that it printed. Start-up is slow: put many statements in one call. */
export const hive = (script) => stdoutOf(hivePath, ['--warehouse', tempFolder(), '-e', script]);
