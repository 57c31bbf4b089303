// The shell's lines, kept between runs. A shell works without them, so a file that cannot be used is passed over.

import { appendFile, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const HISTORY_LINES = 1000;

const historyPath = (): string => process.env.SKEP_HISTORY ?? join(homedir(), '.skep_history');

/** Newest first. */
export async function readHistory(): Promise<string[]> {
  const text = await readFile(historyPath(), 'utf8').catch(() => '');
  return text.split('\n').filter(Boolean).slice(-HISTORY_LINES).reverse();
}

/** Appending lets several shells share the file. */
export async function remember(line: string): Promise<void> {
  if (line.trim() !== '') await appendFile(historyPath(), `${line}\n`, { mode: 0o600 }).catch(() => {});
}
