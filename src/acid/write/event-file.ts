// A full-ACID table's file: event columns around the rows, and the metadata that Hive's readers rely on.

import { Batch } from '../../formats/batch/batch.ts';
import { type Column, structColumn } from '../../formats/batch/column.ts';
import { constantColumn, nullColumn } from '../../formats/batch/scalar.ts';
import { INT, type Schema } from '../../formats/batch/types.ts';
import { SkepError } from '../../formats/errors.ts';
import type { OrcWriter } from '../../formats/orc/write/writer.ts';
import { DELETE_OPERATION, eventSchema, INSERT_OPERATION } from '../layout/events.ts';
import { isDeleteDelta } from '../layout/names.ts';
import { compareKeys, type FileRecord, type RowKey, type TableLayout } from '../layout/table.ts';
import { keyColumns, keyOfRow } from '../rows/identities.ts';
import { createFile, type FilePlace, type SummedOutput, TableFile } from './table-file.ts';

/** Loaded on first use, since a process that only reads has no need of it. */
let writerModule: Promise<typeof import('../../formats/orc/write/writer.ts')> | undefined;

function eventKey(events: Batch, row: number): RowKey {
  return keyOfRow({ columns: events.columns.slice(1, 4) }, row);
}

export class EventFile extends TableFile<OrcWriter> {
  readonly #schema: Schema;
  /** The last key of each stripe. */
  readonly #keyIndex: RowKey[];
  #keys: FileRecord['keys'];
  #nextKey: RowKey;

  private constructor(output: SummedOutput, writer: OrcWriter, schema: Schema, keyIndex: RowKey[], firstKey: RowKey) {
    super(output, writer);
    this.#schema = schema;
    this.#keyIndex = keyIndex;
    this.#nextKey = firstKey;
  }

  /** `firstKey` is where `write` starts to number new rows. */
  static override create(
    layout: TableLayout,
    place: FilePlace,
    threads?: number,
    firstKey: RowKey = [0, 0, 0],
  ): Promise<EventFile> {
    return createFile(layout, place, async (output) => {
      writerModule ??= import('../../formats/orc/write/writer.ts');
      const { createOrcWriter } = await writerModule;
      const schema = eventSchema(layout.schema);
      const keyIndex: RowKey[] = [];
      const onStripe = (batches: readonly Batch[]): void => {
        const last = batches[batches.length - 1];
        keyIndex.push(eventKey(last, last.numRows - 1));
      };
      const writer = await createOrcWriter(
        output,
        { ...layout.format.options, columnRoot: 'row', schema, threads },
        onStripe,
      );
      return new EventFile(output, writer, schema, keyIndex, firstKey);
    });
  }

  /** Inserts new rows. It takes over the batch, as do the other ways to write. */
  override write(rows: Batch): Promise<void> {
    const [writeId, bucketField, rowId] = this.#nextKey;
    const keys = keyColumns(this.#nextKey, rows.numRows, rows.arena);
    this.#nextKey = [writeId, bucketField, rowId + rows.numRows];
    return this.writeKeyed(rows, keys);
  }

  /** Inserts rows that already have identities. */
  writeKeyed(rows: Batch, keys: readonly Column[]): Promise<void> {
    const row = structColumn(this.#schema.fields[5].type, rows.numRows, rows.columns);
    return this.#writeEvents(rows, INSERT_OPERATION, [...keys, keys[0], row]);
  }

  /** The batch has the three parts of the targets' keys, and then the write ids that delete them. */
  writeDeletes(targets: Batch): Promise<void> {
    const row = nullColumn(this.#schema.fields[5].type, targets.numRows, targets.arena);
    return this.#writeEvents(targets, DELETE_OPERATION, [...targets.columns, row]);
  }

  /** Notes the keys of a stripe that was just appended to `writer` as bytes. */
  noteCopiedStripe(first: RowKey, last: RowKey): void {
    this.#extendKeys(first, last);
    this.#keyIndex.push(last);
  }

  override async finish(): Promise<FileRecord> {
    return { ...(await super.finish()), keys: this.#keys };
  }

  protected override writeTail(): Promise<void> {
    const counts = isDeleteDelta(this.place.directory) ? [0, 0, this.numRows] : [this.numRows, 0, 0];
    return this.writer.finish(() => ({
      'hive.acid.key.index': this.#keyIndex.map((key) => `${key.join()};`).join(''),
      'hive.acid.stats': counts.join(),
      'hive.acid.version': '2',
    }));
  }

  async #writeEvents(source: Batch, operation: number, columns: readonly Column[]): Promise<void> {
    const { numRows, arena } = source;
    if (numRows === 0) return source.release();
    const events = new Batch(this.#schema, [constantColumn(INT, operation, numRows, arena), ...columns], { arena });
    this.#extendKeys(eventKey(events, 0), eventKey(events, numRows - 1));
    await super.write(events);
  }

  /** Readers trust the order, so a file that would break it must never be finished. */
  #extendKeys(first: RowKey, last: RowKey): void {
    if (this.#keys && compareKeys(first, this.#keys[1]) <= 0) {
      throw new SkepError(
        'CORRUPT_FILE',
        `${this.place.directory}: the row ${first} would follow the row ${this.#keys[1]}`,
      );
    }
    this.#keys = [this.#keys?.[0] ?? first, last];
  }
}
