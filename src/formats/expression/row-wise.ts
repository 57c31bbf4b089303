// Bodies written for one row at a time, for functions whose speed matters less than their brevity.

import type { Arena } from '../batch/arena.ts';
import { isValid } from '../batch/bitmap.ts';
import { allocateValues, type Column, fixedColumn } from '../batch/column.ts';
import { columnFromScalars, type Scalar, scalarAt } from '../batch/scalar.ts';
import { isText } from '../batch/types.ts';
import { checkLimit } from '../limits.ts';
import { decodeStrings, encodeStrings } from '../rows/strings.ts';
import { bytesOf, numbersOf, stepOf, validWhere } from './columns.ts';
import type { Body, Call } from './function.ts';

/** A scalar, where a string may stand for its UTF-8. Undefined is NULL too. */
export type RowResult = Scalar | string | null | undefined | readonly RowResult[];
type RowFunction = (...values: never[]) => RowResult;
type Reader = (row: number) => unknown;

const MOST_MEMOIZED = 64;

function toScalar(result: RowResult): Scalar | null {
  if (typeof result === 'string') return Buffer.from(result);
  return Array.isArray(result) ? result.map(toScalar) : ((result as Scalar | null | undefined) ?? null);
}

function scalarReader(column: Column): Reader {
  const step = stepOf(column);
  return (row) => scalarAt(column, row * step);
}

function textReader(column: Column, arena: Arena): Reader {
  const strings = decodeStrings(bytesOf(column, arena));
  const step = stepOf(column);
  return (row) => (isValid(column.validity, row * step) ? strings[row * step] : null);
}

function mapRows(compute: RowFunction, readers: readonly Reader[], { type, length, arena, validity }: Call): Column {
  const results = new Array<RowResult>(length).fill(null);
  let textUnits = 0;
  for (let row = 0; row < length; row++) {
    if (!isValid(validity, row)) continue;
    const result = compute(...(readers.map((read) => read(row)) as never[]));
    if (typeof result === 'string') textUnits += result.length;
    checkLimit('columnBytes', textUnits);
    results[row] = result;
  }
  if (textUnits > 0 && isText(type)) return encodeStrings(results as (string | null)[], arena, type);
  return columnFromScalars(type, results.map(toScalar), arena);
}

/** Text arguments come as strings, and all others as scalars. */
export function rowWise(compute: RowFunction): Body {
  return (args, call) => {
    const readers = args.map((column) => (isText(column.type) ? textReader(column, call.arena) : scalarReader(column)));
    return mapRows(compute, readers, call);
  };
}

/** All arguments come as scalars, so text keeps its bytes. */
export function onScalars(compute: RowFunction): Body {
  return (args, call) => mapRows(compute, args.map(scalarReader), call);
}

/** For one or two arguments and a result that are all plain numbers. It makes no object for a value. */
export function onNumbers(compute: (a: number, b: number) => number | null): Body {
  return ([first, second = first], { type, length, arena, validity }) => {
    const values = allocateValues(type, length, arena) as Float64Array;
    const [a, b, aStep, bStep] = [numbersOf(first), numbersOf(second), stepOf(first), stepOf(second)];
    const defined = validWhere(length, arena, (row) => {
      const result = isValid(validity, row) ? compute(a[row * aStep], b[row * bStep]) : null;
      values[row] = result ?? 0;
      return result !== null;
    });
    return fixedColumn(type, values, defined);
  };
}

/** Remembers the latest results, for a pattern or format that is parsed from an argument on every row. */
export function memoized<Parsed>(parse: (text: string) => Parsed): (text: string) => Parsed {
  const results = new Map<string, Parsed>();
  return (text) => {
    if (!results.has(text)) {
      if (results.size === MOST_MEMOIZED) results.clear();
      results.set(text, parse(text));
    }
    return results.get(text) as Parsed;
  };
}
