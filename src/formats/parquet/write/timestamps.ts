import type { Batch } from '../../batch/batch.ts';
import type { Column, FixedColumn } from '../../batch/column.ts';
import { unitsHolding } from '../../time/ticks.ts';
import type { TimestampChooser } from './schema.ts';

function leafColumns(column: Column): Column[] {
  if (column.layout === 'list') return leafColumns(column.items);
  return column.layout === 'struct' ? column.children.flatMap(leafColumns) : [column];
}

/** Takes the most widely read storage that holds the timestamps in these batches. */
export function chooseTimestamps(batches: readonly Batch[]): TimestampChooser {
  const leaves = batches.map((batch) => batch.columns.flatMap(leafColumns));
  const samplesOf = (leafIndex: number): FixedColumn[] => leaves.map((columns) => columns[leafIndex] as FixedColumn);
  return (leafIndex) => unitsHolding(samplesOf(leafIndex), ['us', 'ns'])[0] ?? 'int96';
}
