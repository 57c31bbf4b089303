// The identities of a batch's rows. Files are sorted by them, so they are handled a run at a time.

import type { Arena } from '../../formats/batch/arena.ts';
import { asWords, type Column, type FixedColumn, fixedColumn } from '../../formats/batch/column.ts';
import { constantColumn } from '../../formats/batch/scalar.ts';
import { BIGINT, INT } from '../../formats/batch/types.ts';
import type { RowKey } from '../layout/table.ts';

const WORD = 2 ** 32;

/** Either the first row's key, from which row ids count up, or a column for each of the key's three parts. */
export type Identities = { readonly first: RowKey } | { readonly columns: readonly Column[] };

/** Rows `start` up to `start + count` have row ids that count up from `rowId`. */
type RunVisitor = (start: number, count: number, writeId: number, bucketField: number, rowId: number) => void;

export function wordsOf(column: Column): Int32Array {
  return asWords((column as FixedColumn).values);
}

/** A BIGINT as a number, which is exact for any id that a writer can have counted to. */
export function readLong(words: Int32Array, row: number): number {
  return (words[2 * row] >>> 0) + words[2 * row + 1] * WORD;
}

export function writeLong(words: Int32Array, row: number, value: number): void {
  words[2 * row] = value;
  words[2 * row + 1] = Math.floor(value / WORD);
}

export function keyOfRow(identities: Identities, row: number): RowKey {
  if ('first' in identities) return [identities.first[0], identities.first[1], identities.first[2] + row];
  const [writeIds, bucketFields, rowIds] = identities.columns.map(wordsOf);
  return [readLong(writeIds, row), bucketFields[row], readLong(rowIds, row)];
}

/** The keys must ascend. Then a run's two ends tell that it has no gap, so a search can leap over its middle. */
export function forEachRun(identities: Identities, numRows: number, visit: RunVisitor): void {
  if ('first' in identities) {
    if (numRows > 0) visit(0, numRows, ...identities.first);
    return;
  }
  const [writeIds, fields, rowIds] = identities.columns.map(wordsOf);
  const areOneRun = (first: number, last: number): boolean =>
    last < numRows &&
    readLong(rowIds, last) - readLong(rowIds, first) === last - first &&
    fields[last] === fields[first] &&
    readLong(writeIds, last) === readLong(writeIds, first);
  for (let start = 0, last = 0; start < numRows; start = ++last) {
    let leap = 1;
    for (; areOneRun(start, last + leap); leap *= 2) last += leap;
    for (leap >>= 1; leap > 0; leap >>= 1) if (areOneRun(start, last + leap)) last += leap;
    visit(start, last - start + 1, readLong(writeIds, start), fields[start], readLong(rowIds, start));
  }
}

/** Key columns for rows that count up from `first`: those at the given distances from it, or the first so many. */
export function keyColumns(first: RowKey, rows: Int32Array | number, arena: Arena): Column[] {
  const [writeId, bucketField, firstRowId] = first;
  const isAll = typeof rows === 'number';
  const count = isAll ? rows : rows.length;
  const rowIds = arena.array(BigInt64Array, count);
  const words = asWords(rowIds);
  for (let i = 0; i < count; i++) writeLong(words, i, firstRowId + (isAll ? i : rows[i]));
  return [
    constantColumn(BIGINT, BigInt(writeId), count, arena),
    constantColumn(INT, bucketField, count, arena),
    fixedColumn(BIGINT, rowIds),
  ];
}
