import { type Column, type FixedColumn, fixedColumn } from '../../batch/column.ts';
import { scalarAt } from '../../batch/scalar.ts';
import {
  BIGINT,
  type DataType,
  DOUBLE,
  INT,
  isFloating,
  isInteger,
  isNumeric,
  MAX_PRECISION,
} from '../../batch/types.ts';
import type { Rounding } from '../../kernels/expression.ts';
import { castColumn } from '../cast.ts';
import { asDecimal, decimal, wholeDigits } from '../coerce.ts';
import { rescale } from '../decimal.ts';
import { MOST_PLACES, unscaledAt } from '../digits.ts';
import type { Expression } from '../expression.ts';
import { type Body, type Call, type EagerFunction, either, type Family, type Signature } from '../function.ts';
import { onNumbers } from '../row-wise.ts';
import { numberTypeOf } from './arithmetic.ts';
import { truncateDates, truncatesDates } from './dates.ts';

const EXACT_POWERS = Array.from({ length: 23 }, (_, digits) => Number(`1e${digits}`));
/** Below this size, a product is much closer than `SAFE_MARGIN` to that of the printed digits. */
const MOST_QUICK_UNITS = 2 ** 40;
const SAFE_MARGIN = 2 ** -8;
const NO_PLACES = fixedColumn(INT, Int32Array.of(0));

/** Hive rounds the digits that a double prints as, so 1.005 to two places is 1.01. */
function roundDouble(value: number, places: number, rounding: Rounding): number {
  const units = value * EXACT_POWERS[places];
  const nearest = Math.round(units);
  const isClear = Math.abs(units) < MOST_QUICK_UNITS && Math.abs(units - nearest) < 0.5 - SAFE_MARGIN;
  if (isClear && rounding !== 'down') return nearest / EXACT_POWERS[places] + 0;
  if (!Number.isFinite(value) || places > MOST_PLACES) return value;
  const kept = Math.max(places, -MOST_PLACES);
  return Number(`${unscaledAt(String(value), kept, rounding)}e${-kept}`);
}

function roundedDecimalType(type: DataType, places: number): DataType {
  const whole = wholeDigits(type) + Number(places < asDecimal(type).scale);
  const scale = Math.min(Math.max(places, 0), MAX_PRECISION - wholeDigits(type));
  return decimal(Math.max(Math.min(whole + scale, MAX_PRECISION), 1), scale);
}

/** Only for a floating value may the number of places vary by row. */
function roundSignature([value, places, ...others]: readonly Expression[]): Signature | undefined {
  const type = value && numberTypeOf(value.type);
  if (!type || others.length > 0 || (places && !isInteger(places.type) && places.type.kind !== 'void'))
    return undefined;
  if (places && places.kind !== 'literal' && !isFloating(type)) return undefined;
  const constant = places?.kind === 'literal' ? Number(places.value) : 0;
  return { parameters: [type, INT], result: type.kind === 'decimal' ? roundedDecimalType(type, constant) : type };
}

function roundExactly(column: Column, places: number, rounding: Rounding, { type, arena }: Call): Column {
  if (isInteger(type) && places >= 0) return castColumn(column, type, arena, 'lenient');
  const exact = castColumn(column, asDecimal(column.type), arena, 'lenient') as FixedColumn;
  if (places >= 0) return rescale(exact, asDecimal(type), rounding, arena);
  const tens = rescale(exact, decimal(MAX_PRECISION, Math.max(places, -MAX_PRECISION - 1)), rounding, arena);
  return castColumn(rescale(tens, decimal(MAX_PRECISION, 0), rounding, arena), type, arena, 'lenient');
}

function roundBy(rounding: Rounding): Body {
  const roundDoubles = onNumbers((value, places) => roundDouble(value, places, rounding));
  return ([column, places = NO_PLACES], call) =>
    isFloating(call.type)
      ? roundDoubles([column, places], call)
      : roundExactly(column, scalarAt(places, 0) as number, rounding, call);
}

function toWhole(help: string, rounding: Rounding, round: (value: number) => number): EagerFunction {
  return {
    help,
    signature: (args) => {
      const type = args.length === 1 ? numberTypeOf(args[0].type) : undefined;
      if (!type) return undefined;
      const result = type.kind === 'decimal' ? decimal(Math.min(wholeDigits(type) + 1, MAX_PRECISION), 0) : BIGINT;
      return { parameters: [type], result };
    },
    body: ([column], call) => {
      if (!isFloating(column.type)) return roundExactly(column, 0, rounding, call);
      return castColumn(onNumbers(round)([column], { ...call, type: DOUBLE }), BIGINT, call.arena, 'lenient');
    },
  };
}

export const rounding: Family = {
  round: {
    help: 'round(x[, places]) - x rounded to a number of decimal places, with halves away from zero',
    signature: roundSignature,
    body: roundBy('halfUp'),
  },
  bround: {
    help: 'bround(x[, places]) - x rounded to a number of decimal places, with halves to the even digit',
    signature: roundSignature,
    body: roundBy('halfEven'),
  },
  trunc: {
    help: "trunc(x[, places]) - x without later digits; trunc(date, 'YEAR'|'Q'|'MM') - the period's first day",
    signature: either(truncatesDates, roundSignature),
    body: (args, call) => (isNumeric(call.type) ? roundBy('down') : truncateDates)(args, call),
  },
  floor: toWhole('floor(x) - the largest whole number that is at most x', 'floor', Math.floor),
  'ceil ceiling': toWhole('ceil(x) - the smallest whole number that is at least x', 'ceiling', Math.ceil),
};
