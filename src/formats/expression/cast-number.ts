// Casts among numbers and booleans. Each gives NULL for a value that is out of range.

import type { Arena } from '../batch/arena.ts';
import { bothValid, isValid } from '../batch/bitmap.ts';
import { allocateValues, asWords, type FixedColumn, fixedColumn, isWide } from '../batch/column.ts';
import { scalarAt } from '../batch/scalar.ts';
import { BIGINT, type DataType, isFloating, MAX_PRECISION } from '../batch/types.ts';
import { formatValues } from '../values/format.ts';
import { parseValues } from '../values/parse.ts';
import { asDecimal, decimal } from './coerce.ts';
import { validWhere } from './columns.ts';
import { rescale } from './decimal.ts';

const WORD = 2 ** 32;
/** Ten to a higher power is not exact in a double. */
const MOST_EXACT_POWER = 22;

function longsToDoubles(column: FixedColumn, doubles: Float64Array): void {
  const { scale } = asDecimal(column.type);
  const divisor = Number(`1e${scale}`);
  const words = asWords(column.values);
  const wide = isWide(column.type);
  for (let row = 0, at = 0; row < doubles.length; row++, at += wide ? 4 : 2) {
    const high = words[at + 1];
    const unscaled = high * WORD + (words[at] >>> 0);
    const fitsLong = !wide || (words[at + 2] === high >> 31 && words[at + 3] === high >> 31);
    // One division of two exact numbers rounds correctly.
    const exact = scale === 0 || (scale <= MOST_EXACT_POWER && Math.abs(unscaled) <= Number.MAX_SAFE_INTEGER);
    doubles[row] = fitsLong && exact ? unscaled / divisor : Number(`${scalarAt(column, row)}e-${scale}`);
  }
}

/** The nearest double to each value of a numeric column. May return the column's own array. */
export function toDoubles(column: FixedColumn, arena: Arena): Float64Array {
  const { values, length } = column;
  if (values instanceof Float64Array) return values;
  const doubles = arena.array(Float64Array, length);
  if (values instanceof BigInt64Array) longsToDoubles(column, doubles);
  else doubles.set(values);
  return doubles;
}

function doublesToLongs(doubles: Float64Array, words: Int32Array): void {
  for (let row = 0; row < doubles.length; row++) {
    const whole = Math.trunc(doubles[row]);
    words[2 * row] = whole;
    words[2 * row + 1] = Math.floor(whole / WORD);
  }
}

function doublesToIntegers(column: FixedColumn, type: DataType, arena: Arena): FixedColumn {
  const doubles = toDoubles(column, arena);
  const values = allocateValues(type, column.length, arena);
  if (values instanceof BigInt64Array) doublesToLongs(doubles, asWords(values));
  else values.set(doubles);
  if (!isFloating(column.type) && column.values.BYTES_PER_ELEMENT <= values.BYTES_PER_ELEMENT) {
    return fixedColumn(type, values, column.validity);
  }
  const limit = 2 ** (8 * values.BYTES_PER_ELEMENT - 1);
  const inRange = validWhere(column.length, arena, (row) => Math.trunc(doubles[row]) >= -limit && doubles[row] < limit);
  return fixedColumn(type, values, bothValid(column.validity, inRange, column.length, arena));
}

/** Drops the fraction. */
function decimalsToLongs(column: FixedColumn, arena: Arena): FixedColumn {
  const { length } = column;
  const whole = rescale(column, decimal(MAX_PRECISION, 0), 'down', arena);
  const wide = asWords(whole.values);
  const values = arena.array(BigInt64Array, length);
  const words = asWords(values);
  const inRange = validWhere(length, arena, (row) => {
    words[2 * row] = wide[4 * row];
    words[2 * row + 1] = wide[4 * row + 1];
    const sign = wide[4 * row + 1] >> 31;
    return wide[4 * row + 2] === sign && wide[4 * row + 3] === sign;
  });
  return fixedColumn(BIGINT, values, bothValid(column.validity, inRange, length, arena));
}

function toIntegers(column: FixedColumn, type: DataType, arena: Arena): FixedColumn {
  const source = column.type.kind === 'decimal' ? decimalsToLongs(column, arena) : column;
  return source.type.kind === type.kind ? source : doublesToIntegers(source, type, arena);
}

function toFloats(column: FixedColumn, type: DataType, arena: Arena): FixedColumn {
  const floats = arena.array(Float32Array, column.length);
  floats.set(toDoubles(column, arena));
  return fixedColumn(type, floats, column.validity);
}

function toBooleans(column: FixedColumn, type: DataType, arena: Arena): FixedColumn {
  const doubles = toDoubles(column, arena);
  const flags = arena.bytes(column.length);
  for (let row = 0; row < flags.length; row++) flags[row] = Number(doubles[row] !== 0);
  return fixedColumn(type, flags, column.validity);
}

export function castNumbers(column: FixedColumn, type: DataType, arena: Arena): FixedColumn {
  switch (type.kind) {
    case 'boolean':
      return toBooleans(column, type, arena);
    case 'float':
      return toFloats(column, type, arena);
    case 'double':
      return fixedColumn(type, toDoubles(column, arena), column.validity);
    case 'decimal':
      // Hive takes a floating value to mean the digits that it prints as.
      if (isFloating(column.type)) {
        return parseValues(formatValues(column, arena), type, arena, 'lenient').column as FixedColumn;
      }
      return rescale(
        column.type.kind === 'decimal' ? column : toIntegers(column, BIGINT, arena),
        type,
        'halfUp',
        arena,
      );
    default:
      return toIntegers(column, type, arena);
  }
}

/** The first row that `castNumbers` kept, but with a loss that is no mere rounding to the type's precision; or -1. */
export function firstDistortedRow(source: FixedColumn, result: FixedColumn, arena: Arena): number {
  const { kind } = result.type;
  const hasFractions = isFloating(source.type) || asDecimal(source.type).scale > 0;
  if (kind === 'double' || kind === 'decimal' || !(hasFractions || kind === 'boolean')) return -1;
  const [before, after] = [source, result].map((column) => toDoubles(column, arena));
  const differs = (value: number, row: number): boolean =>
    kind === 'float' ? Number.isFinite(value) && !Number.isFinite(after[row]) : value !== after[row];
  return before.findIndex((value, row) => differs(value, row) && isValid(source.validity, row));
}
