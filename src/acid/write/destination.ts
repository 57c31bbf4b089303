// Where new rows go, and what they must satisfy.

import type { Expression } from '../../formats/expression/expression.ts';
import { sealFolders } from '../files/folders.ts';
import { bucketField, eventFileName, plainFileName } from '../layout/names.ts';
import type { FileRecord, TableLayout } from '../layout/table.ts';
import { EventFile } from './event-file.ts';
import { TableFile } from './table-file.ts';

/** A rule such as NOT NULL or CHECK. A row for which `violated` is true fails the statement with `message`. */
export interface Constraint {
  readonly message: string;
  /** Over the table's columns and partition keys. */
  readonly violated: Expression;
}

/** A directory of the same name in each partition that gets rows. */
export interface Destination {
  readonly layout: TableLayout;
  readonly directory: string;
  readonly stagedAs?: string;
  /** These two go into the identities of a full-ACID table's rows. */
  readonly writeId: number;
  readonly statementId: number;
  /** Keeps apart the files of threads that write into one directory. */
  readonly lane: number;
}

/** In an unbucketed table, a file's bucket is only the number of its writer. */
export function createDataFile(
  destination: Destination,
  partition: string,
  bucket: number,
  threads?: number,
): Promise<TableFile> {
  const { layout, directory, stagedAs, writeId, statementId, lane } = destination;
  const [number, copy] = layout.bucketing ? [bucket, lane] : [lane, 0];
  const folder = { partition, directory, stagedAs };
  if (layout.kind !== 'full-acid') {
    return TableFile.create(
      layout,
      { ...folder, name: plainFileName(number, copy) + (layout.extension ?? '') },
      threads,
    );
  }
  return EventFile.create(layout, { ...folder, name: eventFileName(number) }, threads, [
    writeId,
    bucketField(number, statementId),
    0,
  ]);
}

/** Trino overlooks a base that has no file, so an empty one holds a file of no rows. */
export async function writeEmptyBase(destination: Destination, partition: string): Promise<FileRecord> {
  const file = await createDataFile(destination, partition, 0);
  return file.complete(() => sealFolders(destination.layout, [file.place]));
}
