import type { Arena } from '../batch/arena.ts';
import { isValid } from '../batch/bitmap.ts';
import type { Column, FixedColumn } from '../batch/column.ts';
import { corrupt } from '../errors.ts';
import { encodeStrings } from '../rows/strings.ts';
import { SECONDS_PER_DAY } from './seconds.ts';

function timeText(ticks: number, digits: number): string {
  if (ticks < 0 || ticks > SECONDS_PER_DAY * 10 ** digits) throw corrupt('a time of day lies outside of the day');
  const seconds = Math.floor(ticks / 10 ** digits);
  const clock = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const fraction = digits > 0 ? `.${String(ticks % 10 ** digits).padStart(digits, '0')}` : '';
  return clock.map((part) => String(part).padStart(2, '0')).join(':') + fraction;
}

/** Hive has no type for a time of day, so ticks since midnight, with `digits` decimal places, become text. */
export function timeOfDayColumn({ length, validity, values }: FixedColumn, digits: number, arena: Arena): Column {
  const textAt = (row: number): string | null =>
    isValid(validity, row) ? timeText(Number(values[row]), digits) : null;
  return encodeStrings(
    Array.from({ length }, (_, row) => textAt(row)),
    arena,
  );
}
