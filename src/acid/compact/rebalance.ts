// Spreading a partition's rows evenly over its files, under new identities.

import type { Batch } from '../../formats/batch/batch.ts';
import type { Schema } from '../../formats/batch/types.ts';
import { SkepError } from '../../formats/errors.ts';
import { streamJobs, type ThreadOptions } from '../../formats/workers/pool.ts';
import type { Folder } from '../files/folders.ts';
import { verifyFile } from '../files/recorded-input.ts';
import { bucketField, eventFileName, MOST_BUCKETS } from '../layout/names.ts';
import type { FileRecord, TableLayout } from '../layout/table.ts';
import type { DataFile } from '../read/data-file.ts';
import { splitFiles } from '../read/plan.ts';
import { EventFile } from '../write/event-file.ts';

function checkRebalance({ kind, bucketing }: TableLayout, buckets: number): void {
  if (kind !== 'full-acid' || bucketing) {
    throw new SkepError('UNSUPPORTED', 'only a full transactional table without buckets can be rebalanced');
  }
  if (!(Number.isInteger(buckets) && buckets >= 1 && buckets <= MOST_BUCKETS)) {
    throw new SkepError('INVALID_ARGUMENT', `a rebalance makes from 1 to ${MOST_BUCKETS} files, not ${buckets}`);
  }
}

/** Every row takes the base's write id, and row ids run on from one file to the next. */
export async function rebalance(
  layout: TableLayout,
  files: readonly DataFile[],
  folder: Folder,
  writeId: number,
  buckets: number,
  options: ThreadOptions,
): Promise<FileRecord[]> {
  checkRebalance(layout, buckets);
  for (const file of files) await verifyFile(layout, file);
  const read = async (schema: Schema): Promise<AsyncIterable<Batch>> =>
    streamJobs(await splitFiles(layout, files, { schema }), options);
  let numRows = 0;
  for await (const batch of await read({ fields: [] })) numRows += batch.numRows;
  const rowsPerFile = Math.ceil(numRows / buckets);

  const written: FileRecord[] = [];
  const nextFile = (): Promise<EventFile> => {
    const bucket = written.length;
    return EventFile.create(layout, { ...folder, name: eventFileName(bucket) }, options.threads, [
      writeId,
      bucketField(bucket, 0),
      bucket * rowsPerFile,
    ]);
  };
  let file = await nextFile();
  try {
    for await (const batch of await read(layout.schema)) {
      for (let start = 0; start < batch.numRows; ) {
        if (file.numRows === rowsPerFile) {
          written.push(await file.finish());
          file = await nextFile();
        }
        const rows = batch.slice(start, start + rowsPerFile - file.numRows).copy();
        start += rows.numRows;
        await file.write(rows);
      }
      batch.release();
    }
    return [...written, await file.finish()];
  } catch (error) {
    await file.abort();
    throw error;
  }
}
