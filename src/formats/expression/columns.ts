// Operations on columns that function bodies share. A constant is a column of one row.

import type { Arena } from '../batch/arena.ts';
import { bothValid, clearBit, filledBitmap, isValid, type Validity } from '../batch/bitmap.ts';
import type { BytesColumn, Column, DictionaryColumn, FixedColumn } from '../batch/column.ts';
import { concatColumns } from '../batch/concat.ts';
import { constantColumn, nullColumn, scalarAt } from '../batch/scalar.ts';
import { plainBytes, takeColumn } from '../batch/take.ts';
import { expressionKernels } from '../kernels/expression.ts';
import { copyOut, withScratch } from '../kernels/scratch.ts';

/** What to multiply a row number by to find its value: 0 for a constant, else 1. */
export function stepOf({ length }: { readonly length: number }): number {
  return length === 1 ? 0 : 1;
}

/** A constant repeated to `length` rows. Any other column is returned as it is. */
export function broadcast(column: Column, length: number, arena: Arena): Column {
  return column.length === length ? column : constantColumn(column.type, scalarAt(column, 0), length, arena);
}

/** A text or binary argument in the plain layout. */
export function bytesOf(column: Column, arena: Arena): BytesColumn {
  return plainBytes(column as BytesColumn | DictionaryColumn, arena);
}

/** The values of an argument that is at most 32 bits wide, or floating. */
export function numbersOf(column: Column): Int32Array | Float64Array {
  return (column as FixedColumn<Int32Array | Float64Array>).values;
}

export function allRows(length: number, arena: Arena): Int32Array {
  const rows = arena.int32(length);
  for (let row = 0; row < length; row++) rows[row] = row;
  return rows;
}

/** The rows whose flag is not 0. */
export function flaggedRows(flags: Uint8Array, arena: Arena): Int32Array {
  return withScratch((scratch) => {
    const out = scratch.allocate(4 * flags.length);
    return copyOut(out, arena.int32(expressionKernels().listFlagged(scratch.copyIn(flags), out, flags.length)));
  });
}

/** A boolean column's values, with `forNull` in place of NULL. */
export function flagsOf(column: Column, forNull: number, arena: Arena): Uint8Array {
  const { values, validity, length } = column as FixedColumn<Uint8Array>;
  if (validity === null) return values;
  const flags = arena.bytes(length);
  for (let row = 0; row < length; row++) flags[row] = isValid(validity, row) ? values[row] : forNull;
  return flags;
}

/** Valid where `test` holds; null if that is everywhere. */
export function validWhere(length: number, arena: Arena, test: (row: number) => boolean): Validity {
  let validity: Validity = null;
  for (let row = 0; row < length; row++) {
    if (test(row)) continue;
    validity ??= filledBitmap(length, true, arena);
    clearBit(validity, row);
  }
  return validity;
}

/** The same column, but also NULL where `validity` says so. */
export function withNulls(column: Column, validity: Validity, arena: Arena): Column {
  if (validity === null) return column;
  if (column.layout === 'fixed' || column.layout === 'dictionary') {
    return { ...column, validity: bothValid(column.validity, validity, column.length, arena) };
  }
  const rows = allRows(column.length, arena);
  for (let row = 0; row < rows.length; row++) if (!isValid(validity, row)) rows[row] = column.length;
  return takeColumn(concatColumns([column, nullColumn(column.type, 1, arena)], arena), rows, arena);
}

/** As `takeColumn`, where row -1 gives NULL. */
export function takeOrNull(column: Column, rows: Int32Array, arena: Arena): Column {
  const present = rows.find((row) => row >= 0);
  if (present === undefined) return nullColumn(column.type, rows.length, arena);
  const validity = validWhere(rows.length, arena, (index) => rows[index] >= 0);
  if (validity === null) return takeColumn(column, rows, arena);
  const safeRows = arena.int32(rows.length);
  for (let index = 0; index < rows.length; index++) safeRows[index] = rows[index] < 0 ? present : rows[index];
  return withNulls(takeColumn(column, safeRows, arena), validity, arena);
}
