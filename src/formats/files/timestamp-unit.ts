import { type Column, childrenOf, type FixedColumn } from '../batch/column.ts';
import { TIMESTAMP_UNITS, type TimestampUnit, unitsHolding } from '../time/ticks.ts';
import type { Scan } from './scan.ts';

function timestampsIn(column: Column): FixedColumn[] {
  const { kind } = column.type;
  return kind === 'timestamp' || kind === 'instant'
    ? [column as FixedColumn]
    : childrenOf(column).flatMap(timestampsIn);
}

/** Reads all rows to find the coarsest unit that holds every timestamp in 64 bits, if any does. */
export async function timestampUnitOf(scan: Scan): Promise<TimestampUnit | undefined> {
  let units = TIMESTAMP_UNITS;
  for await (const batch of scan) {
    units = unitsHolding(batch.columns.flatMap(timestampsIn), units);
    batch.release();
  }
  return units[0];
}
