import { Arena } from '../batch/arena.ts';
import { type Column, type DictionaryColumn, fixedColumn } from '../batch/column.ts';
import { compareScalars, scalarAt } from '../batch/scalar.ts';
import { INT } from '../batch/types.ts';
import { hashKernels } from '../kernels/hash.ts';
import { copyOut, withScratch } from '../kernels/scratch.ts';
import { encodeRowKeys, type SortKey } from './row-keys.ts';

const ITEM_BYTES = 12;
/** With at least this many rows for each entry, sorting a dictionary first pays. */
const LEAST_ROWS_PER_ENTRY = 8;

/** Integers that sort as the column's values do. */
function ranksOf({ dictionary, codes, validity }: DictionaryColumn, arena: Arena): Column {
  const order = sortRows([{ column: dictionary }], arena);
  const entryRanks = arena.int32(order.length);
  let rank = 0;
  for (const [place, entry] of order.entries()) {
    if (compareScalars(scalarAt(dictionary, order[rank]), scalarAt(dictionary, entry)) !== 0) rank = place;
    entryRanks[entry] = rank;
  }
  const ranks = arena.int32(codes.length);
  for (let row = 0; row < ranks.length; row++) ranks[row] = entryRanks[codes[row]];
  return fixedColumn(INT, ranks, validity);
}

function shortened(key: SortKey, arena: Arena): SortKey {
  const { column } = key;
  const repeats = column.layout === 'dictionary' && column.dictionary.length * LEAST_ROWS_PER_ENTRY <= column.length;
  return repeats ? { ...key, column: ranksOf(column, arena) } : key;
}

/** The rows in the order of one or more keys. Rows that tie keep their order. */
export function sortRows(keys: readonly SortKey[], arena: Arena): Int32Array {
  const rows = keys[0].column.length;
  return withScratch((scratch) => {
    const temporary = new Arena();
    const shortKeys = keys.map((key) => shortened(key, temporary));
    const { starts, ends } = encodeRowKeys(shortKeys, true, scratch, temporary);
    temporary.release();
    const [items, spare, runs] = [rows, rows, rows / 2].map((count) => scratch.allocate(count * ITEM_BYTES));
    hashKernels().sortKeys(starts, ends, items, spare, runs, rows);
    return copyOut(spare, arena.int32(rows));
  });
}
