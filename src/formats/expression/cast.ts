import { Arena } from '../batch/arena.ts';
import { countValid, isValid } from '../batch/bitmap.ts';
import type { BytesColumn, Column, DictionaryColumn, FixedColumn } from '../batch/column.ts';
import { nullColumn } from '../batch/scalar.ts';
import { plainBytes, sliceColumn } from '../batch/take.ts';
import { formatType, sameType } from '../batch/type-text.ts';
import {
  childTypes,
  type DataType,
  isBytes,
  isInteger,
  isNested,
  isNumeric,
  isText,
  itemType,
  STRING,
} from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import { decodeStrings, encodeStrings } from '../rows/strings.ts';
import { formatValues } from '../values/format.ts';
import { parseValues } from '../values/parse.ts';
import { castNumbers, firstDistortedRow } from './cast-number.ts';
import { castTime } from './cast-time.ts';
import { isTemporal } from './coerce.ts';
import { bytesOf } from './columns.ts';
import { onDictionary } from './dictionary.ts';
import { formatIntervals, isInterval } from './interval.ts';
import { rowWise } from './row-wise.ts';

/**
 * `lenient` is CAST: bad text and decimal overflow give NULL, and long text is cut. `strict` is for stored values, and
 * makes errors of those and of a fraction for an integer. In both, a number out of an integer's range is an error.
 */
export type CastMode = 'lenient' | 'strict';

const FALSE_WORDS = /^(false|off|no|0|)$/i;
const MOST_SHOWN_CHARACTERS = 60;
const textToBoolean = rowWise((text: string) => !FALSE_WORDS.test(text));

function isQuantity(type: DataType): boolean {
  return isNumeric(type) || type.kind === 'boolean';
}

/** Nested types cast child by child, in order. */
export function canCast(from: DataType, to: DataType): boolean {
  if (from.kind === 'void') return true;
  if (isInterval(from) || isInterval(to)) return sameType(from, to) || isText(to);
  if (isNested(from) || isNested(to)) {
    const [sources, targets] = [from, to].map(childTypes);
    if (from.kind !== to.kind || sources.length !== targets.length) return false;
    return sources.every((source, index) => canCast(source, targets[index]));
  }
  if (to.kind === 'void') return false;
  if (isText(from) || isText(to) || from.kind === to.kind) return true;
  if (isTemporal(from) && isTemporal(to)) return true;
  return [from, to].every((type) => isQuantity(type) || type.kind === 'timestamp');
}

export function checkCast(from: DataType, to: DataType): void {
  if (canCast(from, to)) return;
  throw new SkepError('INVALID_QUERY', `${formatType(from)} cannot be converted to ${formatType(to)}`);
}

/** A primitive value as an error message shows it. */
export function showValue(column: Column, row: number): string {
  const arena = new Arena();
  const [text] = decodeStrings(formatValues(sliceColumn(column, row, row + 1, arena), arena));
  if (!isBytes(column.type)) return text;
  return `'${text.slice(0, MOST_SHOWN_CHARACTERS)}${text.length > MOST_SHOWN_CHARACTERS ? '...' : ''}'`;
}

function refuseRow(column: Column, row: number, type: DataType): void {
  if (row >= 0) throw new SkepError('INVALID_VALUE', `${showValue(column, row)} does not fit ${formatType(type)}`);
}

function firstNewNull(source: Column, result: Column): number {
  if (countValid(result.validity, result.length) === countValid(source.validity, source.length)) return -1;
  let row = 0;
  while (isValid(result.validity, row) || !isValid(source.validity, row)) row++;
  return row;
}

/** Whether every value of `from` is a value of `to` with the same bytes. */
export function holdsBytesOf(to: DataType, from: DataType): boolean {
  if (to.kind === 'string' || to.kind === 'binary') return isBytes(from);
  return 'length' in to && 'length' in from && from.length <= to.length && (to.kind !== 'char' || from.kind === 'char');
}

function castBytes(column: BytesColumn | DictionaryColumn, type: DataType, arena: Arena, mode: CastMode): Column {
  if (holdsBytesOf(type, column.type)) return { ...column, type };
  if (column.layout === 'dictionary') {
    const key = `${mode} cast to ${formatType(type)}`;
    const coded = onDictionary(column, key, arena, (entries, own) => castBytes(entries, type, own, mode));
    if (coded) return coded;
  }
  if (type.kind === 'boolean' && mode === 'lenient') {
    return textToBoolean([column], { type, length: column.length, arena, validity: column.validity });
  }
  const parsed = parseValues({ ...plainBytes(column, arena), type: STRING }, type, arena, mode);
  if (mode === 'strict' && parsed.failures > 0) refuseRow(column, parsed.firstFailure, type);
  return parsed.column;
}

function toText(column: Column, arena: Arena): BytesColumn {
  if (isInterval(column.type)) return bytesOf(formatIntervals(column, arena), arena);
  const text = formatValues(column, arena);
  if (column.type.kind !== 'boolean') return { ...text, type: STRING };
  const capitals = decodeStrings(text).map((word) => word.toUpperCase() || null);
  return encodeStrings(capitals, arena);
}

function castFixed(column: FixedColumn, type: DataType, arena: Arena, mode: CastMode): Column {
  const involvesTime = isTemporal(column.type) || isTemporal(type);
  const result = involvesTime ? castTime(column, type, arena) : castNumbers(column, type, arena);
  if (mode === 'strict' || isInteger(type)) refuseRow(column, firstNewNull(column, result), type);
  if (mode === 'strict' && !involvesTime) refuseRow(column, firstDistortedRow(column, result, arena), type);
  return result;
}

/** A column's values as another type. The result may share arrays with the column. */
export function castColumn(column: Column, type: DataType, arena: Arena, mode: CastMode): Column {
  if (sameType(column.type, type)) return column;
  checkCast(column.type, type);
  if (column.type.kind === 'void') return nullColumn(type, column.length, arena);
  if (column.layout === 'bytes' || column.layout === 'dictionary') return castBytes(column, type, arena, mode);
  if (isText(type)) return castBytes(toText(column, arena), type, arena, mode);
  if (column.layout === 'fixed') return castFixed(column, type, arena, mode);
  if (column.layout === 'list') {
    const target = itemType(type as DataType & { kind: 'array' | 'map' });
    return { ...column, type, items: castColumn(column.items, target, arena, mode) };
  }
  const children = childTypes(type).map((target, index) => castColumn(column.children[index], target, arena, mode));
  return { ...column, type, children };
}
