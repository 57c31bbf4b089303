// A running plan is a list of splits. An operator wraps each split in a job of its own, so that a whole pipeline is
// plain data and runs on whichever thread reads the split.

import { Arena } from '../../formats/batch/arena.ts';
import { Batch, type UnparsedFields } from '../../formats/batch/batch.ts';
import type { Column } from '../../formats/batch/column.ts';
import { nullColumn } from '../../formats/batch/scalar.ts';
import type { Field } from '../../formats/batch/types.ts';
import { BATCH_ROWS } from '../../formats/files/format.ts';
import { addUnparsed, type Split } from '../../formats/files/scan.ts';
import { job, streamHere } from '../../formats/workers/job.ts';
import { loadExport, type ModuleExport, moduleExport } from '../../formats/workers/module-export.ts';

export type Batches = AsyncIterable<Batch>;

/** What every operator is told: the columns that it is to give. */
export interface Shape {
  readonly fields: readonly Field[];
}

/** It owns the batches that it is given, none of which is empty, and gives away those that it yields. */
export type Operator<Options extends Shape> = (input: Batches, options: Options) => Batches;

interface Stage {
  readonly source: Split;
  readonly operator: ModuleExport;
  readonly options: Shape;
}

export function emptyBatch({ fields }: Shape): Batch {
  const arena = new Arena();
  return new Batch(
    { fields },
    fields.map(({ type }) => nullColumn(type, 0, arena)),
    { arena, numRows: 0 },
  );
}

/** The same rows, which stand in for `batch`, with another count of unparsed fields. */
export function withUnparsed(batch: Batch, unparsed: UnparsedFields | undefined): Batch {
  const { schema, columns, arena, numRows } = batch;
  return batch.unparsed === unparsed ? batch : new Batch(schema, columns, { arena, numRows, unparsed });
}

/** Carries the count of unparsed fields past the operator, which need not know of it. */
export async function* runStage({ source, operator, options }: Stage): Batches {
  let unparsed: UnparsedFields | undefined;
  async function* input(): Batches {
    for await (const batch of streamHere(source)) {
      unparsed = addUnparsed(unparsed, batch.unparsed);
      if (batch.numRows > 0) yield withUnparsed(batch, undefined);
      else batch.release();
    }
  }
  for await (const batch of (await loadExport<Operator<Shape>>(operator))(input(), options)) {
    const counted = withUnparsed(batch, unparsed);
    unparsed = undefined;
    yield counted;
  }
  if (unparsed) yield withUnparsed(emptyBatch(options), unparsed);
}

/** Applies an operator, which the module at `module` exports, to each split. */
export function stage<Options extends Shape>(
  splits: readonly Split[],
  module: string,
  operator: Operator<Options>,
  options: Options,
): Split[] {
  const exported = moduleExport(module, operator);
  return splits.map((source) => job(import.meta.url, runStage, { source, operator: exported, options }, source));
}

export function produceHere(produce: () => Batches): Batches {
  return produce();
}

/** A split that only the planning thread can read. */
export function localSplit(produce: () => Batches): Split {
  return job(import.meta.url, produceHere, produce, { bytes: 0, inline: true });
}

/** The batch as `fields`, each of which is in it or among the `added` columns. */
export function shaped(batch: Batch, { fields }: Shape, added: ReadonlyMap<string, Column> = new Map()): Batch {
  return batch.withColumns(
    { fields },
    fields.map(({ name }) => added.get(name) ?? batch.column(name)),
  );
}

/** Joins batches into one, and releases them. */
export function joinBatches(batches: readonly Batch[]): Batch {
  if (batches.length === 1) return batches[0];
  const joined = Batch.concat(batches);
  for (const batch of batches) batch.release();
  return joined;
}

/** All the rows as one batch, or undefined if there are none. */
export async function collect(input: Batches): Promise<Batch | undefined> {
  const batches: Batch[] = [];
  for await (const batch of input) batches.push(batch);
  return batches.length > 0 ? joinBatches(batches) : undefined;
}

/** A batch of any length, as batches of the usual one. */
export function* inPieces(batch: Batch): Generator<Batch> {
  if (batch.numRows <= BATCH_ROWS) {
    yield batch;
    return;
  }
  for (let start = 0; start < batch.numRows; start += BATCH_ROWS) yield batch.slice(start, start + BATCH_ROWS).copy();
  batch.release();
}
