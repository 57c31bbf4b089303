// Partition names, such as `day=2024-01-01/region=a%2Fb`, and the values that they stand for.

import { Arena } from '../../formats/batch/arena.ts';
import { Batch } from '../../formats/batch/batch.ts';
import { isValid } from '../../formats/batch/bitmap.ts';
import { asBuffer, type Column } from '../../formats/batch/column.ts';
import { columnFromScalars, type Scalar, scalarAt } from '../../formats/batch/scalar.ts';
import { type Field, findField, isInteger } from '../../formats/batch/types.ts';
import { SkepError } from '../../formats/errors.ts';
import { conjuncts, isVolatile, pinnedValues, referencedPaths } from '../../formats/expression/analyze.ts';
import { and } from '../../formats/expression/build.ts';
import { selectRows } from '../../formats/expression/evaluate.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { decodeStrings, encodeStrings } from '../../formats/rows/strings.ts';
import { formatValues } from '../../formats/values/format.ts';
import { parseValues } from '../../formats/values/parse.ts';
import type { TableLayout } from './table.ts';

/** Stands for NULL, and for the empty string, which so reads back as NULL. */
export const DEFAULT_PARTITION = '__HIVE_DEFAULT_PARTITION__';
const ESCAPED = /[^ -~\u0080-\uffff]|["#%'*/:=?\\{[\]^]/g;

function escapeName(text: string): string {
  return text.replace(ESCAPED, (unit) => `%${unit.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

function unescapeName(text: string): string {
  return text.replace(/%([0-9a-f]{2})/gi, (_, digits) => String.fromCharCode(Number.parseInt(digits, 16)));
}

/** The name of the partition whose keys have these values, given as Hive prints them. */
export function partitionNameFromText(keys: readonly string[], values: readonly (string | null)[]): string {
  return keys
    .map((key, index) => `${escapeName(key.toLowerCase())}=${escapeName(values[index] || DEFAULT_PARTITION)}`)
    .join('/');
}

/** The keys and values that a name spells. */
export function partitionText(name: string): [key: string, value: string | null][] {
  if (name === '') return [];
  return name.split('/').map((folder) => {
    const equals = folder.indexOf('=');
    if (equals < 1) throw new SkepError('INVALID_ARGUMENT', `'${name}' is not a partition name, such as key=value`);
    const value = unescapeName(folder.slice(equals + 1));
    return [unescapeName(folder.slice(0, equals)), value === DEFAULT_PARTITION ? null : value];
  });
}

/** The partition of each of `numRows` rows, from a column for each key. */
export function partitionNames(keys: readonly Field[], columns: readonly Column[], numRows: number): string[] {
  const arena = new Arena();
  const texts = columns.map((column) => decodeStrings(formatValues(column, arena)));
  const keyNames = keys.map((key) => key.name);
  const names = Array.from({ length: numRows }, (_, row) => {
    const values = texts.map((text, index) => (isValid(columns[index].validity, row) ? text[row] : null));
    return partitionNameFromText(keyNames, values);
  });
  arena.release();
  return names;
}

/** The name of the partition whose keys have these values. */
export function partitionName(keys: readonly Field[], values: readonly (Scalar | null)[]): string {
  const columns = keys.map(({ type }, index) => columnFromScalars(type, [values[index]]));
  return partitionNames(keys, columns, 1)[0];
}

/** A row of key values for each name. As in Hive, a value that does not parse as its key's type is NULL. */
export function partitionRows(keys: readonly Field[], names: readonly string[]): Batch {
  const arena = new Arena();
  const texts = names.map(partitionText);
  const columns = keys.map(({ type }, index) => {
    const values = texts.map((text) => text[index]?.[1] ?? null);
    return parseValues(encodeStrings(values, arena), type, arena, 'lenient').column;
  });
  return new Batch({ fields: keys }, columns, { arena, numRows: names.length });
}

/** The values of a partition's keys. */
export function partitionValues(keys: readonly Field[], name: string): (Scalar | null)[] {
  return partitionRows(keys, [name]).columns.map((column) => scalarAt(column, 0));
}

/** Whether a condition names partition keys and nothing else, so that it holds for all of a partition or none. */
export function decidedByPartition(keys: readonly Field[], condition: Expression): boolean {
  const paths = referencedPaths(condition);
  return paths.length > 0 && paths.every(([name]) => findField(keys, name) >= 0) && !isVolatile(condition);
}

/** A fraction is cut off, so `.5` spells zero too. */
const TEXTS_OF_ZERO = ['0', '.'];

/**
 * Texts of which each unescaped spelling of a key's value has one, as `007` and `+7.0` have `7`. They are short, since
 * SQLite limits the length of a pattern.
 */
function textsOfSpellings({ type }: Field, value: Scalar | null): string[] | undefined {
  if (value === null) return undefined;
  if (isInteger(type)) return /[1-9]\d*/.exec(String(value))?.slice() ?? TEXTS_OF_ZERO;
  return type.kind === 'string'
    ? /[\w.-]{1,256}/.exec(asBuffer(value as Uint8Array).toString('latin1'))?.slice()
    : undefined;
}

/** If a row in a partition is to pass the filter, its name must have an escape, or one text of each of these lists. */
export function requiredTexts(keys: readonly Field[], filter: Expression): string[][] {
  return keys.flatMap((key) => {
    const values = pinnedValues(filter, key.name);
    const texts = values?.length === 1 && textsOfSpellings(key, values[0]);
    return texts ? [texts] : [];
  });
}

/** The partitions in which a row may pass the filter. */
export function prunePartitions(layout: TableLayout, names: readonly string[], filter?: Expression): string[] {
  const keys = layout.partitionKeys;
  const conditions = filter ? conjuncts(filter).filter((condition) => decidedByPartition(keys, condition)) : [];
  if (conditions.length === 0) return [...names];
  return Array.from(selectRows(and(conditions), partitionRows(keys, names)), (row) => names[row]);
}
