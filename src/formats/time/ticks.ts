// Timestamps as 64-bit counts of a unit since 1970, as Parquet, Arrow and Avro store them. They hold either
// nanoseconds or all years, so the values decide the unit, and none is ever altered.

import { Arena } from '../batch/arena.ts';
import { isValid } from '../batch/bitmap.ts';
import { type FixedColumn, fixedColumn } from '../batch/column.ts';
import { TIMESTAMP } from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import { encodeKernel } from '../kernels/encode.ts';
import { heap } from '../kernels/heap.ts';
import { copyOut, type Scratch, withScratch } from '../kernels/scratch.ts';
import { decodeStrings } from '../rows/strings.ts';
import { formatValues } from '../values/format.ts';

/** The decimal places of each unit, from the coarsest. */
export const UNIT_SCALES = { ms: 3, us: 6, ns: 9 } as const;

export type TimestampUnit = keyof typeof UNIT_SCALES;

export const TIMESTAMP_UNITS = Object.keys(UNIT_SCALES) as readonly TimestampUnit[];

const TIMESTAMP_BYTES = 16;
const MISFIT_ADVICE = 'it needs another timestampUnit';

/** A copy of the values in which null rows hold zero, which every unit can store. */
function copyInValues({ values, validity, length }: FixedColumn, scratch: Scratch): number {
  const address = scratch.copyIn(values);
  for (let row = 0, at = address; validity && row < length; row++, at += TIMESTAMP_BYTES) {
    if (!isValid(validity, row)) heap.u8.fill(0, at, at + TIMESTAMP_BYTES);
  }
  return address;
}

function holds(unit: TimestampUnit, column: FixedColumn): boolean {
  return withScratch((scratch) => {
    const values = copyInValues(column, scratch);
    return encodeKernel().toTicks(values, column.length, UNIT_SCALES[unit], values) === column.length;
  });
}

/** Those of the units that store every value of the columns exactly. */
export function unitsHolding(columns: readonly FixedColumn[], units: readonly TimestampUnit[]): TimestampUnit[] {
  return units.filter((unit) => columns.every((column) => holds(unit, column)));
}

/** The decimal places of the given unit, or else of the first from `coarsest` on that holds the samples. */
export function tickScale(
  given: TimestampUnit | undefined,
  samples: readonly FixedColumn[],
  coarsest: TimestampUnit,
): number {
  const unit = given ?? unitsHolding(samples, TIMESTAMP_UNITS.slice(TIMESTAMP_UNITS.indexOf(coarsest)))[0] ?? 'ns';
  if (TIMESTAMP_UNITS.includes(unit)) return UNIT_SCALES[unit];
  throw new SkepError('INVALID_ARGUMENT', `timestampUnit must be one of ${TIMESTAMP_UNITS.join(', ')}`);
}

/** Converts timestamps in the kernels' memory, in place. */
export function toTicks(values: number, count: number, scale: number): void {
  const taken = encodeKernel().toTicks(values, count, scale, values);
  if (taken === count) return;
  const misfit = fixedColumn(TIMESTAMP, copyOut(values + TIMESTAMP_BYTES * taken, new BigInt64Array(2)));
  const [text] = decodeStrings(formatValues(misfit, new Arena()));
  const room = scale === UNIT_SCALES.ns ? 'nanoseconds, which reach from 1677 to 2262' : `${scale} decimal places`;
  throw new SkepError('INVALID_VALUE', `${text} cannot be stored exactly in ${room}; ${MISFIT_ADVICE}`);
}

/** Whether a write failed only for its unit. The error may have come from another thread. */
export function isUnitMisfit(error: unknown): boolean {
  return error instanceof SkepError && error.message.endsWith(MISFIT_ADVICE);
}

export function ticksOf(column: FixedColumn, scale: number, arena: Arena): BigInt64Array {
  return withScratch((scratch) => {
    const values = copyInValues(column, scratch);
    toTicks(values, column.length, scale);
    return copyOut(values, arena.array(BigInt64Array, column.length));
  });
}
