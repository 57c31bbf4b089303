// The statistics of a stripe from those of its row groups, and of a file from those of its stripes.

import { compareScalars, type Scalar } from '../../batch/scalar.ts';
import { type DataType, isFloating, isInteger, isText } from '../../batch/types.ts';
import { unscaledDecimal } from '../scalar-forms.ts';
import type {
  CollectionStatistics,
  ColumnStatistics,
  RangeStatistics,
  StringStatistics,
  TimestampStatistics,
} from '../statistics.ts';
import { decimalStatistics, integerStatistics } from './statistics.ts';

const LEAST = -1;
const GREATEST = 1;

/** The part whose key is least or greatest. */
function extreme<Part>(parts: readonly Part[], direction: number, keyOf: (part: Part) => unknown): Part {
  const order = (a: Part, b: Part): number => compareScalars(keyOf(a) as Scalar, keyOf(b) as Scalar);
  return parts.reduce((best, part) => (direction * order(part, best) > 0 ? part : best));
}

function total(counts: readonly (number | undefined)[]): number {
  return counts.reduce((sum: number, count = 0) => sum + count, 0);
}

/** Unknown if any part's is. */
function exactTotal(parts: readonly { readonly sum?: bigint }[]): bigint | undefined {
  if (parts.some((part) => part.sum === undefined)) return undefined;
  return parts.reduce((sum, part) => sum + (part.sum as bigint), 0n);
}

function mergeRanges<T>(parts: readonly RangeStatistics<T>[]): { min: T; max: T } {
  return {
    min: extreme(parts, LEAST, (part) => part.minimum).minimum as T,
    max: extreme(parts, GREATEST, (part) => part.maximum).maximum as T,
  };
}

function mergeDecimals(parts: readonly RangeStatistics<string>[], scale: number): RangeStatistics<string> {
  const parse = (text?: string): bigint | undefined => (text === undefined ? text : unscaledDecimal(text, scale));
  const ranges = parts.map(({ minimum, maximum, sum }) => ({
    minimum: parse(minimum),
    maximum: parse(maximum),
    sum: parse(sum),
  }));
  return decimalStatistics(mergeRanges(ranges), exactTotal(ranges), scale);
}

function mergeDoubles(parts: readonly RangeStatistics<number>[]): RangeStatistics<number> {
  // -0 and 0 compare as equal, but Java orders them.
  const signed = (value = 0): number[] => [value, 1 / value];
  return {
    minimum: extreme(parts, LEAST, (part) => signed(part.minimum)).minimum,
    maximum: extreme(parts, GREATEST, (part) => signed(part.maximum)).maximum,
    sum: total(parts.map((part) => part.sum)),
  };
}

function mergeStrings(parts: readonly StringStatistics[]): StringStatistics {
  const { minimum, lowerBound } = extreme(parts, LEAST, (part) => part.minimum ?? part.lowerBound);
  const { maximum, upperBound } = extreme(parts, GREATEST, (part) => part.maximum ?? part.upperBound);
  return { minimum, maximum, sum: exactTotal(parts), lowerBound, upperBound };
}

function mergeTimestamps(parts: readonly TimestampStatistics[]): TimestampStatistics {
  const { minimumUtc, minimumNanos } = extreme(parts, LEAST, (part) => [part.minimumUtc, part.minimumNanos]);
  const { maximumUtc, maximumNanos } = extreme(parts, GREATEST, (part) => [part.maximumUtc, part.maximumNanos]);
  return { minimumUtc, maximumUtc, minimumNanos, maximumNanos };
}

function mergeCollections(parts: readonly CollectionStatistics[]): CollectionStatistics {
  return {
    minChildren: extreme(parts, LEAST, (part) => part.minChildren).minChildren,
    maxChildren: extreme(parts, GREATEST, (part) => part.maxChildren).maxChildren,
    totalChildren: total(parts.map((part) => part.totalChildren)),
  };
}

/** Every part has values. */
function mergeOfType(type: DataType, parts: readonly ColumnStatistics[]): ColumnStatistics {
  const all = <Name extends keyof ColumnStatistics>(name: Name): NonNullable<ColumnStatistics[Name]>[] =>
    parts.map((part) => part[name] as NonNullable<ColumnStatistics[Name]>);
  if (isInteger(type)) return { integer: integerStatistics(mergeRanges(all('integer')), exactTotal(all('integer'))) };
  if (isFloating(type)) return { double: mergeDoubles(all('double')) };
  if (isText(type)) return { string: mergeStrings(all('string')) };
  switch (type.kind) {
    case 'boolean':
      return { bucket: { count: [total(all('bucket').map((part) => part.count[0]))] } };
    case 'binary':
      return { binary: { sum: exactTotal(all('binary')) } };
    case 'decimal':
      return { decimal: mergeDecimals(all('decimal'), type.scale) };
    case 'date': {
      const { min, max } = mergeRanges<number>(all('date'));
      return { date: { minimum: min, maximum: max } };
    }
    case 'timestamp':
    case 'instant':
      return { timestamp: mergeTimestamps(all('timestamp')) };
    case 'array':
    case 'map':
      return { collection: mergeCollections(all('collection')) };
    default:
      return {};
  }
}

/** Takes only statistics that this writer made. */
export function mergeStatistics(type: DataType, parts: readonly ColumnStatistics[]): ColumnStatistics {
  if (parts.length === 1) return parts[0];
  const withValues = parts.filter((part) => part.numberOfValues);
  return {
    ...(withValues.length > 0 ? mergeOfType(type, withValues) : parts[0]),
    numberOfValues: total(parts.map((part) => part.numberOfValues)),
    hasNull: parts.some((part) => part.hasNull),
  };
}
