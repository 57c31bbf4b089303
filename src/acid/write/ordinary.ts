// Writing the files of a table that is not transactional.

import type { RowInput } from '../../formats/rows/input.ts';
import { removeEverywhere } from '../files/folders.ts';
import { MOST_BUCKETS } from '../layout/names.ts';
import type { FileRecord, TableLayout } from '../layout/table.ts';
import type { Destination } from './destination.ts';
import { type InsertOptions, insertRows } from './insert.ts';

/**
 * Writes partitioned and bucketed files into the hidden directory `stage` of each partition, from where the caller moves
 * them to free names. Each file keeps the order of its rows. After a failure it removes what it can.
 */
export async function writeOrdinary(
  layout: TableLayout,
  input: RowInput,
  stage: string,
  options: InsertOptions = {},
): Promise<FileRecord[]> {
  const destination = (lane: number): Destination => ({
    layout,
    directory: '',
    stagedAs: stage,
    writeId: 0,
    statementId: 0,
    lane,
  });
  try {
    return await insertRows(layout, input, { most: MOST_BUCKETS, destination }, options);
  } catch (error) {
    await removeEverywhere(layout, [stage]).catch(() => {});
    throw error;
  }
}
