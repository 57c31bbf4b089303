// The last step for types whose pages do not decode straight to skep's values.

import type { Arena } from '../../batch/arena.ts';
import { isValid } from '../../batch/bitmap.ts';
import {
  allocateValues,
  asBuffer,
  type BytesColumn,
  byteWidth,
  type Column,
  type DictionaryColumn,
  type FixedColumn,
  fixedColumn,
  structColumn,
} from '../../batch/column.ts';
import { nullColumn } from '../../batch/scalar.ts';
import { plainBytes } from '../../batch/take.ts';
import type { DataType, StructType } from '../../batch/types.ts';
import { parquetReadKernels } from '../../kernels/parquet-read.ts';
import { copyOut, withScratch } from '../../kernels/scratch.ts';
import { encodeStrings } from '../../rows/strings.ts';
import { daysToProleptic, momentsToProleptic, timestampsToProleptic } from '../../time/calendar.ts';
import { timeOfDayColumn } from '../../time/time-of-day.ts';
import { timeZone } from '../../time/zone.ts';
import { misfit } from './fixed-reader.ts';
import { INTERVAL_FIELDS } from './leaf-type.ts';
import type { Leaf } from './schema.ts';

function uuidColumn({ length, validity, offsets, data }: BytesColumn, arena: Arena): Column {
  const bytes = asBuffer(data);
  const textAt = (row: number): string =>
    bytes.toString('hex', offsets[row], offsets[row + 1]).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  const strings = Array.from({ length }, (_, row) => (isValid(validity, row) ? textAt(row) : null));
  return encodeStrings(strings, arena);
}

function intervalColumn({ length, validity, offsets, data }: BytesColumn, type: StructType, arena: Arena): Column {
  const bytes = asBuffer(data);
  const children = type.fields.map((field) => {
    const values = arena.array(BigInt64Array, length);
    const place = 4 * INTERVAL_FIELDS.indexOf(field.name);
    for (let row = 0; row < length; row++) {
      values[row] = isValid(validity, row) ? BigInt(bytes.readUInt32LE(offsets[row] + place)) : 0n;
    }
    return fixedColumn(field.type, values, validity);
  });
  return structColumn(type, length, children, validity);
}

function decimalColumn({ length, validity, offsets, data }: BytesColumn, type: DataType, arena: Arena): Column {
  return withScratch((scratch) => {
    const width = byteWidth(type);
    const values = scratch.allocate(length * width);
    const { readVariableDecimals } = parquetReadKernels();
    if (!readVariableDecimals(scratch.copyIn(offsets), scratch.copyIn(data), length, values, width)) throw misfit(type);
    return fixedColumn(type, copyOut(values, allocateValues(type, length, arena)), validity);
  });
}

function fixTimes({ values }: FixedColumn, { zone, isHybridCalendar, calendarZone }: Leaf): void {
  if (zone) timeZone(zone.name, zone.rules).toWallClock(values as BigInt64Array);
  if (!isHybridCalendar) return;
  if (values instanceof Int32Array) daysToProleptic(values);
  else if (calendarZone) momentsToProleptic(values as BigInt64Array, calendarZone);
  else timestampsToProleptic(values as BigInt64Array);
}

/** Turns a column of `leaf.decoded` into one of `leaf.type`, and brings times to skep's calendar and clock. */
export function finishColumn(column: Column, leaf: Leaf, arena: Arena): Column {
  const { type, meaning, digits = 0 } = leaf;
  if (!leaf.decoded) {
    if (column.layout === 'fixed') fixTimes(column, leaf);
    return column;
  }
  if (meaning === 'void') return nullColumn(type, column.length, arena);
  if (column.layout === 'fixed') return timeOfDayColumn(column, digits, arena);
  const bytes = plainBytes(column as BytesColumn | DictionaryColumn, arena);
  if (meaning === 'uuid') return uuidColumn(bytes, arena);
  return type.kind === 'struct' ? intervalColumn(bytes, type, arena) : decimalColumn(bytes, type, arena);
}
