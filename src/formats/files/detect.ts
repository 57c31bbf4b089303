// Telling a file's format from its first bytes and its name.

import { asBuffer } from '../batch/column.ts';
import { hadoopCodecOfPath } from '../compression/hadoop.ts';
import { sniffFormat } from '../csv/sniff.ts';
import { SkepError } from '../errors.ts';
import type { InputFile } from '../storage/storage.ts';
import { type FormatEntry, formatEntries, formatEntry } from './registry.ts';

const HEAD_BYTES = 64;

function formatByName(path: string): FormatEntry | undefined {
  const name = path.toLowerCase().slice(0, path.length - (hadoopCodecOfPath(path)?.extension.length ?? 0));
  return formatEntries().find((entry) => entry.extensions?.some((extension) => name.endsWith(extension)));
}

/** The longest match wins, because an old RCFile starts as a SequenceFile does. */
function formatByMagic(head: string): FormatEntry | undefined {
  const matches = formatEntries().flatMap((entry) =>
    (entry.magic ?? []).filter((magic) => head.startsWith(magic)).map(({ length }) => ({ entry, length })),
  );
  return matches.sort((a, b) => b.length - a.length)[0]?.entry;
}

function unknownFormat(name: string): SkepError {
  const names = formatEntries().map((entry) => entry.name);
  return new SkepError(
    'INVALID_ARGUMENT',
    `${name}: cannot tell its format; give the format option, one of ${names.join(', ')}`,
  );
}

export async function formatToRead(file: InputFile, hasSchema: boolean): Promise<FormatEntry> {
  const byName = formatByName(file.name);
  // Text may begin with any letters, ORC among them.
  if (byName && !byName.magic) return byName;
  const head = asBuffer(await file.read(0, Math.min(file.size, HEAD_BYTES))).toString('latin1');
  const found = formatByMagic(head) ?? byName;
  if (found) return found;
  if (hasSchema) return formatEntry('text');
  // Control characters mean Hive's text, which needs a schema, or no text at all.
  if (!/[^\t\n\r -\xff]/.test(head)) return formatEntry(sniffFormat(head));
  throw unknownFormat(file.name);
}

export function formatToWrite(path: string): FormatEntry {
  const found = formatByName(path);
  if (found) return found;
  throw unknownFormat(path);
}
