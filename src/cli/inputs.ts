// What `cat`, `meta` and `convert` read: files, folders, URLs and standard input.

import { createReadStream, createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Schema } from '../formats/batch/types.ts';
import type { FileReader, OpenOptions } from '../formats/files/open-file.ts';
import type { Scan, ScanOptions } from '../formats/files/scan.ts';
import { fileSystemError, localStorage } from '../formats/storage/local.ts';
import { openFile, openTableDirectory } from '../index.ts';

export interface InputFlags {
  readonly inputFormat?: string;
  readonly schema?: string;
  readonly serde?: string;
  readonly delimiter?: string;
  readonly header?: boolean;
  readonly read?: Record<string, string>;
  readonly validWriteIds?: string;
  readonly assumeCommitted?: boolean;
}

export interface Input {
  readonly schema: Schema;
  readonly numRows?: number;
  scan(options: ScanOptions): Scan;
}

/** `name=value` flags as a format's options. Names with a dot are Hive's properties. */
export function formatOptions(pairs: Record<string, string> = {}): OpenOptions {
  const entries = Object.entries(pairs);
  const properties = entries.filter(([name]) => name.includes('.'));
  const typed = (text: string): unknown => (/^(true|false|0|[1-9]\d*|0\.\d+)$/.test(text) ? JSON.parse(text) : text);
  const named = entries.filter(([name]) => !name.includes('.')).map(([name, text]) => [name, typed(text)]);
  return { ...Object.fromEntries(named), ...(properties.length > 0 && { properties: Object.fromEntries(properties) }) };
}

function openOptions(
  { inputFormat, schema, serde, delimiter, header, read }: InputFlags,
  strict: boolean,
): OpenOptions {
  const given = { format: inputFormat, schema, serde, delimiter: delimiter === '\\t' ? '\t' : delimiter, header };
  return {
    ...formatOptions(read),
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    strict,
  };
}

/** Most formats are read from their end or out of order, so a pipe goes to a file first. */
async function spool(path: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'skep-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const copy = join(folder, 'standard input');
  const source = path === '-' ? process.stdin : createReadStream(path);
  await pipeline(source, createWriteStream(copy)).catch((error) => Promise.reject(fileSystemError(path, error)));
  return copy;
}

export async function isFolder(path: string): Promise<boolean> {
  return path !== '-' && (await localStorage().stat(path))?.isDirectory === true;
}

export async function openInputFile(path: string, flags: InputFlags, strict = false): Promise<FileReader> {
  const isPipe = path === '-' || (await localStorage().stat(path))?.isSpecial;
  return openFile(isPipe ? await spool(path) : path, openOptions(flags, strict));
}

/** With `strict`, text that does not parse as its type is an error and not NULL. */
export async function openInput(path: string, flags: InputFlags, strict: boolean): Promise<Input> {
  if (!(await isFolder(path))) return openInputFile(path, flags, strict);
  const { validWriteIds, assumeCommitted } = flags;
  return openTableDirectory(path, { ...openOptions(flags, strict), validWriteIds, assumeCommitted });
}
