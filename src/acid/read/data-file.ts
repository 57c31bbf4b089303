// One file of inserted rows, and which of them a snapshot hides.

import type { Arena } from '../../formats/batch/arena.ts';
import type { Selection } from '../../formats/files/projection.ts';
import { type LocatedFile, locate } from '../files/recorded-input.ts';
import { holdsUpdates, parseDirectoryName, statementOfField } from '../layout/names.ts';
import type { FileRecord, RowKey, TableLayout, TableSnapshot } from '../layout/table.ts';
import { allValid, type WriteIdList } from '../layout/write-ids.ts';
import { forEachRun, type Identities } from '../rows/identities.ts';
import { listMembers, mayTouch, type RowSet } from '../rows/row-set.ts';

export interface DataFile extends LocatedFile {
  /** Set if only some of the file's write ids are valid. */
  readonly writeIds?: WriteIdList;
  readonly deleted?: RowSet;
  /** If set, exactly these rows are read. */
  readonly only?: RowSet;
  /** If set, only the rows that this write inserted are read, and with `updated` only its new images or only the rest. */
  readonly write?: { readonly writeId: number; readonly updated?: boolean };
}

/** The list that decides for single events of a file, unless all of them count. */
export function partlyValid({ directory }: FileRecord, writeIds: WriteIdList | undefined): WriteIdList | undefined {
  const name = writeIds && parseDirectoryName(directory);
  if (!name || name.kind === 'base' || name.minWriteId === name.maxWriteId) return undefined;
  return allValid(writeIds, name.minWriteId, name.maxWriteId) ? undefined : writeIds;
}

/** The set, unless it cannot hold a row of the file. */
export function touching(set: RowSet | undefined, { keys }: FileRecord): RowSet | undefined {
  return set && keys && !mayTouch(set, ...keys) ? undefined : set;
}

export function dataFile({ layout, writeIds }: TableSnapshot, file: FileRecord, deleted?: RowSet): DataFile {
  return { ...locate(layout, file), writeIds: partlyValid(file, writeIds), deleted: touching(deleted, file) };
}

/** How the columns of a table's files pair with its own. */
export function matchingOf({ kind, matchBy }: TableLayout): Selection['matchBy'] {
  return matchBy ?? (kind === 'ordinary' ? 'name' : 'position');
}

export function mayHideRows({ writeIds, deleted, only, write }: DataFile): boolean {
  return Boolean(writeIds ?? deleted ?? only ?? write);
}

/** The first key of a file whose row ids count up without a gap, as in any file that one statement wrote. */
export function countsUpFrom({ keys, numRows }: FileRecord): RowKey | undefined {
  if (!keys) return undefined;
  const [first, last] = keys;
  return first[0] === last[0] && first[1] === last[1] && last[2] - first[2] + 1 === numRows ? first : undefined;
}

/** The rows below `numRows` that are not in `rows`, which is ascending. */
export function otherRows(rows: Int32Array, numRows: number, arena: Arena): Int32Array {
  const others = arena.int32(numRows - rows.length);
  for (let i = 0, row = 0, at = 0; i <= rows.length; i++, row++) {
    for (const end = i < rows.length ? rows[i] : numRows; row < end; ) others[at++] = row++;
  }
  return others;
}

function isWantedWrite({ writeIds, write }: DataFile, writeId: number, bucketField: number): boolean {
  if (writeIds && !allValid(writeIds, writeId, writeId)) return false;
  if (!write) return true;
  return (
    write.writeId === writeId &&
    (write.updated === undefined || write.updated === holdsUpdates(statementOfField(bucketField)))
  );
}

/** The positions, ascending, of those of a file's rows that do not count. */
export function hiddenRows(file: DataFile, identities: Identities, numRows: number, arena: Arena): Int32Array {
  const { deleted, only } = file;
  const set = only ?? deleted;
  const rows = arena.int32(numRows);
  let end = 0;
  forEachRun(identities, numRows, (start, count, writeId, bucketField, rowId) => {
    if (!only && !isWantedWrite(file, writeId, bucketField)) {
      for (let row = start; row < start + count; row++) rows[end++] = row;
    } else if (set) {
      end = listMembers(set, start, count, [writeId, bucketField, rowId], rows, end);
    }
  });
  return only ? otherRows(rows.subarray(0, end), numRows, arena) : rows.subarray(0, end);
}
