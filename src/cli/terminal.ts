// Everything that the command says besides its results. It all goes to stderr.

import type { Batch, UnparsedFields } from '../formats/batch/batch.ts';
import { toSkepError } from '../formats/errors.ts';

const PROGRESS_EVERY_MS = 200;
const INTERRUPTED_STATUS = 130;
const CLEAR_LINE = '\r\x1b[K';

/** Keeps data from moving the cursor or sending the terminal commands. */
export function visible(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => {
    const escaped = JSON.stringify(character).slice(1, -1);
    return escaped === character ? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}` : escaped;
  });
}

export function say(text: string): void {
  process.stderr.write(`${text.split('\n').map(visible).join('\n')}\n`);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function printError(error: unknown): void {
  const { code, message, cause } = toSkepError(error);
  say(`skep: ${message} [${code}]`);
  if (code === 'INTERNAL' && cause) say(cause instanceof Error ? (cause.stack ?? '') : String(cause));
  process.exitCode = code === 'CANCELLED' ? INTERRUPTED_STATUS : 1;
}

export function warnUnparsed(unparsed: UnparsedFields | undefined): void {
  if (unparsed)
    say(`skep: ${counted(unparsed.count, 'field')} did not parse and read as NULL; the first is at ${unparsed.first}`);
}

/** Runs work that Ctrl-C or SIGTERM cancels, so that it can tidy up. A second signal ends the process as usual. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  try {
    return await work(controller.signal);
  } finally {
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
  }
}

/** Passes batches on, and on a terminal keeps a line up to date with how many rows have gone by. */
export async function* withProgress(batches: AsyncIterable<Batch>, totalRows?: number): AsyncGenerator<Batch> {
  let numRows = 0;
  let shownAt = performance.now();
  let isShown = false;
  try {
    for await (const batch of batches) {
      numRows += batch.numRows;
      if (process.stderr.isTTY && performance.now() - shownAt >= PROGRESS_EVERY_MS) {
        const share = totalRows ? ` (${Math.floor((100 * numRows) / totalRows)}%)` : '';
        process.stderr.write(`${CLEAR_LINE}${counted(numRows, 'row')}${share}`);
        shownAt = performance.now();
        isShown = true;
      }
      yield batch;
    }
  } finally {
    if (isShown) process.stderr.write(CLEAR_LINE);
  }
}
