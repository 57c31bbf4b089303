// Joining one bucket's delete deltas. Their events interleave, so they are gathered by page and sorted there.

import { type Job, job } from '../../formats/workers/job.ts';
import { costOfReading } from '../files/recorded-input.ts';
import type { FileRecord, TableLayout } from '../layout/table.ts';
import { type DeleteSource, visitDeletes } from '../read/delete-events.ts';
import { PAGE_ROWS, PageTable, type RowSet, RowSetBuilder } from '../rows/row-set.ts';
import { type DeletePage, writeDeleteFile } from '../write/delete-files.ts';
import type { FilePlace } from '../write/table-file.ts';

interface Events {
  readonly rows: number[];
  readonly deleters: number[];
}

interface MergeInput {
  readonly layout: TableLayout;
  readonly place: FilePlace;
  readonly source: DeleteSource;
}

export interface MergedDeletes {
  /** Absent if no event was left. */
  readonly file?: FileRecord;
  /** The rows that one write both inserted and deleted. Hive would not apply such a delete, so neither event is kept. */
  readonly cancelled?: RowSet;
}

function* sortedPages(pages: PageTable<Events>): Generator<DeletePage> {
  for (const [key, { rows, deleters }] of pages.sorted()) {
    const order = [...rows.keys()].sort((a, b) => rows[a] - rows[b] || deleters[b] - deleters[a]);
    yield { key, rows: order.map((index) => rows[index]), deleters: order.map((index) => deleters[index]) };
  }
}

export async function mergeDeletes({ layout, place, source }: MergeInput): Promise<MergedDeletes> {
  const pages = new PageTable<Events>(() => ({ rows: [], deleters: [] }));
  const cancelled = new RowSetBuilder();
  let hasEvents = false;
  await visitDeletes({ ...source, verify: true }, (writeId, bucketField, rowId, deleter) => {
    if (writeId === deleter) {
      cancelled.add(writeId, bucketField, rowId);
      return;
    }
    const { rows, deleters } = pages.pageOf(writeId, bucketField, rowId);
    rows.push(rowId & (PAGE_ROWS - 1));
    deleters.push(deleter);
    hasEvents = true;
  });
  return {
    file: hasEvents ? await writeDeleteFile(layout, place, sortedPages(pages)) : undefined,
    cancelled: cancelled.build(),
  };
}

export function mergeDeletesJob(input: MergeInput): Job<MergedDeletes> {
  return job(import.meta.url, mergeDeletes, input, costOfReading(input.source.storage, input.source.files));
}
