// Timestamps in 64 bits hold either nanoseconds or all years, so the values decide which, and none is ever altered.

import { Arena } from '../../batch/arena.ts';
import type { Batch } from '../../batch/batch.ts';
import { type Column, fixedColumn } from '../../batch/column.ts';
import { TIMESTAMP } from '../../batch/types.ts';
import { gatherFixed, gatherValidity } from '../../encode/dense.ts';
import { SkepError } from '../../errors.ts';
import { parquetWriteKernels } from '../../kernels/parquet-write.ts';
import { copyOut, withScratch } from '../../kernels/scratch.ts';
import { decodeStrings } from '../../rows/strings.ts';
import { formatValues } from '../../values/format.ts';
import { FRACTION_DIGITS } from './leaf-type.ts';
import type { TimestampChooser } from './schema.ts';

type Unit = keyof typeof FRACTION_DIGITS;

function leafColumns(column: Column): Column[] {
  if (column.layout === 'list') return leafColumns(column.items);
  return column.layout === 'struct' ? column.children.flatMap(leafColumns) : [column];
}

function fits(column: Column, unit: Unit): boolean {
  return withScratch((scratch) => {
    const spans = [{ column, start: 0, end: column.length }];
    const validity = gatherValidity(spans, scratch);
    const values = gatherFixed(spans, validity, scratch);
    return parquetWriteKernels().toTicks(values, validity.count, FRACTION_DIGITS[unit], values) === validity.count;
  });
}

/** Takes the most widely read storage that holds the timestamps in these batches. */
export function chooseTimestamps(batches: readonly Batch[]): TimestampChooser {
  const leaves = batches.map((batch) => batch.columns.flatMap(leafColumns));
  return (leafIndex) =>
    (['micros', 'nanos'] as const).find((unit) => leaves.every((columns) => fits(columns[leafIndex], unit))) ?? 'int96';
}

/** Converts timestamps in place. */
export function toTicks(values: number, count: number, unit: Unit): void {
  const taken = parquetWriteKernels().toTicks(values, count, FRACTION_DIGITS[unit], values);
  if (taken === count) return;
  const misfit = fixedColumn(TIMESTAMP, copyOut(values + 16 * taken, new BigInt64Array(2)));
  const [text] = decodeStrings(formatValues(misfit, new Arena()));
  const advice = "set the option timestamps to another unit, or to 'int96', which holds every value";
  throw new SkepError('INVALID_VALUE', `${text} cannot be stored exactly as 64-bit ${unit}; ${advice}`);
}
