// Intervals exist only inside queries. Each kind is a struct of one field, so it sorts and groups like any value.

import type { Arena } from '../batch/arena.ts';
import type { Column } from '../batch/column.ts';
import { NANOS_PER_SECOND } from '../batch/scalar.ts';
import { sameType } from '../batch/type-text.ts';
import { type DataType, INT, STRING, TIMESTAMP } from '../batch/types.ts';
import { rowWise } from './row-wise.ts';

export const YEAR_MONTH: DataType = { kind: 'struct', fields: [{ name: 'interval of months', type: INT }] };
/** Its length is held as the time that long after 1970. */
export const DAY_TIME: DataType = { kind: 'struct', fields: [{ name: 'interval of time', type: TIMESTAMP }] };

export function isInterval(type: DataType): boolean {
  return type.kind === 'struct' && (sameType(type, YEAR_MONTH) || sameType(type, DAY_TIME));
}

function formatInterval(amount: number | bigint): string {
  if (amount < 0) return `-${formatInterval(-amount)}`;
  if (typeof amount === 'number') return `${Math.floor(amount / 12)}-${amount % 12}`;
  const seconds = amount / NANOS_PER_SECOND;
  const clock = [(seconds / 3600n) % 24n, (seconds / 60n) % 60n, seconds % 60n].map((part) =>
    `${part}`.padStart(2, '0'),
  );
  return `${seconds / 86_400n} ${clock.join(':')}.${`${amount % NANOS_PER_SECOND}`.padStart(9, '0')}`;
}

/** Hive's text of each interval. */
export function formatIntervals(column: Column, arena: Arena): Column {
  const format = rowWise(([amount]: [number | bigint]) => formatInterval(amount));
  return format([column], { type: STRING, length: column.length, arena, validity: column.validity });
}
