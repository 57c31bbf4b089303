// Looking through a column of text for what must not be written.

import type { Arena } from '../batch/arena.ts';
import { isValid } from '../batch/bitmap.ts';
import { asBuffer, type BytesColumn } from '../batch/column.ts';
import { enclose } from '../values/compose.ts';

export function textAt({ data, offsets }: BytesColumn, row: number): string {
  return asBuffer(data).toString('utf8', offsets[row], offsets[row + 1]);
}

/** The first row in which a reader would meet `delimiter` before the one that follows the row, or -1. */
export function firstRowHolding(text: BytesColumn, delimiter: Uint8Array, arena: Arena): number {
  const first = asBuffer(text.data).indexOf(delimiter[0]);
  if (first < 0) return -1;
  if (delimiter.length === 1) return text.offsets.findIndex((offset) => offset > first) - 1;
  // A value's end may also form a delimiter with the start of the real one.
  const { data, offsets } = enclose({ ...text, validity: null }, '', delimiter, arena);
  const bytes = asBuffer(data);
  for (let row = 0; row < text.length; row++) {
    if (bytes.indexOf(delimiter, offsets[row]) < offsets[row + 1] - delimiter.length) return row;
  }
  return -1;
}

export function rowsEqualTo({ data, offsets, length, validity }: BytesColumn, value: Uint8Array): number[] {
  const rows: number[] = [];
  if (value.length > 0 && !asBuffer(data).includes(value[0])) return rows;
  for (let row = 0; row < length; row++) {
    if (offsets[row + 1] - offsets[row] !== value.length || !isValid(validity, row)) continue;
    if (value.every((byte, at) => data[offsets[row] + at] === byte)) rows.push(row);
  }
  return rows;
}
