// What one UPDATE, DELETE or MERGE does: it writes new rows as it goes, and collects the identities of the old ones.

import type { Batch } from '../../formats/batch/batch.ts';
import { evaluateAside } from '../../formats/expression/aside.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { settleAll } from '../../formats/workers/concurrency.ts';
import type { ThreadOptions } from '../../formats/workers/pool.ts';
import { holdsUpdates, statementOfField } from '../layout/names.ts';
import { type FileRecord, type TableLayout, tableSchema } from '../layout/table.ts';
import { otherRows } from '../read/data-file.ts';
import { readLong, wordsOf } from '../rows/identities.ts';
import type { Destination } from '../write/destination.ts';
import { BUFFER_BYTES, RowWriter, type RowWriterOptions } from '../write/row-writer.ts';
import { keysOf, LocatedRows } from './located-rows.ts';

/** The rows that a statement changed. An updated row counts once. */
export interface ChangeCounts {
  readonly inserted: number;
  readonly updated: number;
  readonly deleted: number;
}

/** Its methods take batches that stay the caller's. Those of matched rows start with LOCATION_FIELDS. */
export class RowChanges {
  readonly counts = { inserted: 0, updated: 0, deleted: 0 };
  /** The old images of updated rows. */
  readonly updatedRows = new LocatedRows();
  readonly deletedRows = new LocatedRows();
  /** Whether it deleted a row that the same transaction had updated, whose first image is then an update's no more. */
  deletedOwnUpdate = false;
  readonly #layout: TableLayout;
  readonly #writeId: number;
  readonly #threading: ThreadOptions;
  readonly #inserts: RowWriter;
  readonly #updates: RowWriter;

  constructor(
    inserts: Destination,
    updates: Destination,
    { signal, ...options }: ThreadOptions & Pick<RowWriterOptions, 'constraints'>,
  ) {
    this.#layout = inserts.layout;
    this.#writeId = inserts.writeId;
    this.#threading = { threads: options.threads, signal };
    this.#inserts = new RowWriter(inserts, { ...options, bufferBytes: BUFFER_BYTES / 2 });
    this.#updates = new RowWriter(updates, { ...options, bufferBytes: BUFFER_BYTES / 2 });
  }

  async insert(source: Batch, values: readonly Expression[]): Promise<void> {
    this.counts.inserted += source.numRows;
    return this.#inserts.write(await this.#newRows(values, source));
  }

  async update(matched: Batch, values: readonly Expression[]): Promise<void> {
    this.counts.updated += matched.numRows;
    this.updatedRows.add(matched);
    const rows = await this.#newRows(values, matched);
    // To everyone else, a row that this transaction inserted is still just an insert.
    const stillNew = this.#ownRows(matched, false);
    if (stillNew.length === 0) return this.#updates.write(rows);
    await this.#inserts.write(rows.take(stillNew));
    await this.#updates.write(rows.take(otherRows(stillNew, rows.numRows, rows.arena)));
  }

  delete(matched: Batch): void {
    this.counts.deleted += matched.numRows;
    this.deletedRows.add(matched);
    this.deletedOwnUpdate ||= this.#ownRows(matched, true).length > 0;
  }

  async finish(): Promise<FileRecord[]> {
    return (await settleAll([this.#inserts.finish(), this.#updates.finish()])).flat();
  }

  async abort(): Promise<void> {
    await Promise.all([this.#inserts.abort(), this.#updates.abort()]);
  }

  /** They lie in the memory of `batch`. */
  async #newRows(values: readonly Expression[], batch: Batch): Promise<Batch> {
    return batch.withColumns(tableSchema(this.#layout), await evaluateAside(values, batch, this.#threading));
  }

  /** The rows that earlier statements of this transaction wrote, as updates or as inserts. */
  #ownRows(matched: Batch, updated: boolean): Int32Array {
    const [writeIds, bucketFields] = keysOf(matched).map(wordsOf);
    if (!writeIds.includes(this.#writeId | 0)) return new Int32Array();
    const rows = matched.arena.int32(matched.numRows);
    let count = 0;
    for (let row = 0; row < matched.numRows; row++) {
      const isOwn = readLong(writeIds, row) === this.#writeId;
      if (isOwn && holdsUpdates(statementOfField(bucketFields[row])) === updated) rows[count++] = row;
    }
    return rows.subarray(0, count);
  }
}
