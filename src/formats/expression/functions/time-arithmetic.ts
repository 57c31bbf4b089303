// Making intervals, and adding them to times and to each other.

import type { Column } from '../../batch/column.ts';
import { NANOS_PER_SECOND } from '../../batch/scalar.ts';
import { sameType } from '../../batch/type-text.ts';
import { type DataType, isText, STRING, TIMESTAMP } from '../../batch/types.ts';
import { SkepError } from '../../errors.ts';
import type { Operation } from '../../kernels/expression.ts';
import { checkedTime, joinTime, splitTime } from '../cast-time.ts';
import { addMonths } from '../civil.ts';
import { isTemporal } from '../coerce.ts';
import { type Call, constantText, type Family, type Signature, type SignatureRule, takes } from '../function.ts';
import { DAY_TIME, isInterval, YEAR_MONTH } from '../interval.ts';
import { onScalars, rowWise } from '../row-wise.ts';

/** Months as a number, or nanoseconds as a bigint. */
type Interval = readonly [number | bigint];
/** A date as a number, or a timestamp as a bigint. */
type Time = number | bigint;

const MOST_MONTHS = 2 ** 31 - 1;
const MOST_NANOS = (2n ** 63n - 1n) * NANOS_PER_SECOND;

/** The text of each unit, and the months or seconds that each of its groups counts. Seconds may have a fraction. */
const UNITS: Readonly<Record<string, { type: DataType; syntax: RegExp; weights: number[] }>> = {
  year: { type: YEAR_MONTH, syntax: /^(\d+)$/, weights: [12] },
  month: { type: YEAR_MONTH, syntax: /^(\d+)$/, weights: [1] },
  'year to month': { type: YEAR_MONTH, syntax: /^(\d+)-(0?\d|1[01])$/, weights: [12, 1] },
  week: { type: DAY_TIME, syntax: /^(\d+)$/, weights: [604_800] },
  day: { type: DAY_TIME, syntax: /^(\d+)$/, weights: [86_400] },
  hour: { type: DAY_TIME, syntax: /^(\d+)$/, weights: [3600] },
  minute: { type: DAY_TIME, syntax: /^(\d+)$/, weights: [60] },
  second: { type: DAY_TIME, syntax: /^(\d+)(?:\.(\d{1,9})0*)?$/, weights: [1] },
  'day to second': {
    type: DAY_TIME,
    syntax: /^(\d+) ([01]?\d|2[0-3]):([0-5]?\d):([0-5]?\d)(?:\.(\d{1,9}))?$/,
    weights: [86_400, 3600, 60, 1],
  },
};

function checkedInterval(amount: number | bigint): Interval {
  const most = typeof amount === 'number' ? MOST_MONTHS : MOST_NANOS;
  if (amount <= most && amount >= -most) return [amount];
  throw new SkepError('INVALID_VALUE', 'an interval is too long');
}

function parseInterval(text: string, unit: string): Interval {
  const { type, syntax, weights } = UNITS[unit.toLowerCase()];
  const groups = syntax.exec(text.trim().replace(/^[+-]/, ''))?.slice(1);
  if (!groups) throw new SkepError('INVALID_VALUE', `'${text}' is not an interval of the unit ${unit.toUpperCase()}`);
  const whole = weights.reduce((sum, weight, index) => sum + BigInt(weight) * BigInt(groups[index]), 0n);
  const fraction = BigInt((groups[weights.length] ?? '').padEnd(9, '0'));
  const amount = type === YEAR_MONTH ? Number(whole) : whole * NANOS_PER_SECOND + fraction;
  return checkedInterval(text.trim().startsWith('-') ? -amount : amount);
}

function shiftSignature(time: DataType, interval: DataType): Signature | undefined {
  if (sameType(time, interval)) return { parameters: [time, interval], result: time };
  if (!isTemporal(time) && !isText(time) && time.kind !== 'void') return undefined;
  const keepsType = time.kind === 'instant' || (time.kind === 'date' && sameType(interval, YEAR_MONTH));
  const result = keepsType ? time : TIMESTAMP;
  return { parameters: [result, interval], result };
}

/** The rule for an operator on times and intervals. */
export function timeSignature(operation: Operation): SignatureRule {
  return (args) => {
    if (args.length !== 2 || (operation !== 'add' && operation !== 'subtract')) return undefined;
    const [a, b] = args.map(({ type }) => type);
    if (isInterval(b)) return shiftSignature(a, b);
    if (operation === 'subtract')
      return isTemporal(a) && isTemporal(b) ? takes([TIMESTAMP, TIMESTAMP], DAY_TIME)(args) : undefined;
    const swapped = isInterval(a) ? shiftSignature(b, a) : undefined;
    return swapped && { ...swapped, parameters: swapped.parameters.toReversed() };
  };
}

function add(a: Time | Interval, b: Time | Interval): Time | Interval {
  if (typeof b !== 'object') return add(b, a);
  const [amount] = b;
  if (typeof a === 'object')
    return checkedInterval(typeof amount === 'number' ? Number(a[0]) + amount : BigInt(a[0]) + amount);
  if (typeof amount === 'bigint') return checkedTime(BigInt(a) + amount);
  if (typeof a === 'number') return checkedTime(addMonths(a, amount));
  const [day, nanosOfDay] = splitTime(a);
  return checkedTime(joinTime(addMonths(day, amount), nanosOfDay));
}

function subtract(a: Time | Interval, b: bigint | Interval): Time | Interval {
  return typeof b === 'object' ? add(a, [-b[0]]) : [(a as bigint) - b];
}

export function calculateTimes(operation: Operation, args: readonly Column[], call: Call): Column {
  return onScalars(operation === 'add' ? add : subtract)(args, call);
}

export const negateIntervals = onScalars(([amount]: Interval) => [-amount]);

export const intervals: Family = {
  interval: {
    help: `INTERVAL amount unit - a length of time, where the unit is one of: ${Object.keys(UNITS).join(', ')}`,
    signature: (args) => {
      const name = constantText(args[1])?.toLowerCase() ?? '';
      return Object.hasOwn(UNITS, name) ? takes([STRING, STRING], UNITS[name].type)(args) : undefined;
    },
    body: rowWise(parseInterval),
  },
  interval_year_month: {
    help: "interval_year_month('y-m') - an interval of years and months",
    signature: takes([STRING], YEAR_MONTH),
    body: rowWise((text: string) => parseInterval(text, 'year to month')),
  },
  interval_day_time: {
    help: "interval_day_time('d h:m:s.n') - an interval of days and time",
    signature: takes([STRING], DAY_TIME),
    body: rowWise((text: string) => parseInterval(text, 'day to second')),
  },
};
