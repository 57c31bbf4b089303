// The least and greatest values in statistics, as scalars.

import type { Scalar } from '../../batch/scalar.ts';
import { type DataType, isText, MAX_SHORT_PRECISION } from '../../batch/types.ts';
import { dayToProleptic, GREGORIAN_START_DAY } from '../../time/calendar.ts';
import { WriterId, WriterVersion } from '../constants.ts';
import { unscaledDecimal } from '../scalar-forms.ts';
import type { ColumnStatistics, TimestampStatistics } from '../statistics.ts';
import type { FileLayout } from './tail.ts';

export interface Bounds<T extends Scalar = Scalar> {
  readonly min?: T;
  readonly max?: T;
}

const REPLACEMENT_CHARACTER = Buffer.from('\ufffd');
const SPACE = 0x20;
const NANOS_PER_MILLISECOND = 1_000_000n;
const SECOND = 1000n * NANOS_PER_MILLISECOND;
const HOUR = 3600n * SECOND;
const DAY = 24n * HOUR;

function mapBounds<T>(min: T | undefined, max: T | undefined, convert: (bound: T) => Scalar | undefined): Bounds {
  return { min: min === undefined ? undefined : convert(min), max: max === undefined ? undefined : convert(max) };
}

function timestampBounds({ minimumUtc, maximumUtc, minimumNanos, maximumNanos }: TimestampStatistics): Bounds {
  const nanos = (millis: bigint | undefined, rest = 1): bigint | undefined =>
    millis === undefined ? undefined : millis * NANOS_PER_MILLISECOND + BigInt(rest - 1);
  return { min: nanos(minimumUtc, minimumNanos), max: nanos(maximumUtc, maximumNanos) };
}

/** The bounds as the writer gave them. */
export function statedBounds(type: DataType, statistics: ColumnStatistics, layout: FileLayout): Bounds {
  const { integer, double, string, decimal, date, bucket, timestamp, numberOfValues } = statistics;
  if (isText(type)) return { min: string?.minimum ?? string?.lowerBound, max: string?.maximum ?? string?.upperBound };
  switch (type.kind) {
    case 'boolean': {
      const trues = bucket?.count.at(0);
      return trues === undefined || !numberOfValues ? {} : { min: trues >= numberOfValues, max: trues > 0 };
    }
    case 'tinyint':
    case 'smallint':
    case 'int':
      return mapBounds(integer?.minimum, integer?.maximum, Number);
    case 'bigint':
      return { min: integer?.minimum, max: integer?.maximum };
    case 'float':
      return mapBounds(double?.minimum, double?.maximum, Math.fround);
    case 'double':
      return { min: double?.minimum, max: double?.maximum };
    case 'decimal':
      return mapBounds(decimal?.minimum, decimal?.maximum, (text) => unscaledDecimal(text, type.scale));
    case 'date':
      return mapBounds(date?.minimum, date?.maximum, layout.hybridCalendar ? dayToProleptic : Number);
    case 'timestamp':
    case 'instant':
      return timestamp ? timestampBounds(timestamp) : {};
    default:
      return {};
  }
}

/** Java passes bounds through a String, which replaces invalid UTF-8. What comes before that still holds. */
function safeTextBounds(type: DataType, { min, max }: Bounds<Uint8Array>): Bounds {
  const replacedAt = (text: Uint8Array): number => Buffer.from(text).indexOf(REPLACEMENT_CHARACTER);
  let lower = min && replacedAt(min) >= 0 ? min.subarray(0, replacedAt(min)) : min;
  if (lower && type.kind === 'char') {
    // The bounds are of padded values. Trimming lowers a value, and reorders those with bytes below a space.
    const control = lower.findIndex((byte) => byte < SPACE);
    lower = lower.subarray(0, control < 0 ? lower.length : control);
    lower = lower.subarray(0, lower.findLastIndex((byte) => byte !== SPACE) + 1);
  }
  return { min: lower, max: max && replacedAt(max) < 0 ? max : undefined };
}

function safeTimestampBounds({ min, max }: Bounds<bigint>, layout: FileLayout, inUtc: boolean): Bounds {
  const margin = (bound: bigint): bigint => {
    // The calendars drift apart by three days in 400 years.
    if (layout.hybridCalendar && bound < BigInt(GREGORIAN_START_DAY + 1) * DAY) return -bound / 20_000n + 11n * DAY;
    // Writers have converted from their zone with the offset of the wrong side of a change.
    if (!inUtc) return DAY;
    // Fractions before 1970 round either way, and those of the last second read one second late.
    return bound < SECOND ? 2n * SECOND : NANOS_PER_MILLISECOND;
  };
  return {
    min: min === undefined ? undefined : min - margin(min),
    max: max === undefined ? undefined : max + margin(max),
  };
}

/** A NaN never becomes a bound unless it comes first, but it shows in the sum. Trino omits the bounds instead. */
function mayHoldNaN({ double }: ColumnStatistics, { writer }: FileLayout): boolean {
  if (Number.isNaN(double?.minimum) || Number.isNaN(double?.maximum) || Number.isNaN(double?.sum)) return true;
  return double?.sum === undefined && writer !== WriterId.TRINO && writer !== WriterId.PRESTO;
}

/** Bounds that hold for the values as they are read, whatever faults the file's writer is known to have had. */
export function safeBounds(type: DataType, statistics: ColumnStatistics, layout: FileLayout, inUtc: boolean): Bounds {
  const { writer, writerVersion } = layout;
  const stated = statedBounds(type, statistics, layout);
  switch (type.kind) {
    case 'string':
    case 'varchar':
    case 'char':
      return writerVersion < WriterVersion.UTF8_STATISTICS ? {} : safeTextBounds(type, stated as Bounds<Uint8Array>);
    case 'float':
    case 'double':
      return mayHoldNaN(statistics, layout) ? {} : stated;
    case 'decimal': {
      const isFaulty = writer === WriterId.JAVA && writerVersion < WriterVersion.SHORT_DECIMAL_STATISTICS;
      return isFaulty && type.precision <= MAX_SHORT_PRECISION ? {} : stated;
    }
    case 'timestamp':
    case 'instant':
      if (writerVersion < WriterVersion.UTC_TIMESTAMP_STATISTICS) return {};
      return safeTimestampBounds(
        stated as Bounds<bigint>,
        layout,
        inUtc || type.kind === 'instant' || writer === WriterId.SKEP,
      );
    default:
      return stated;
  }
}
