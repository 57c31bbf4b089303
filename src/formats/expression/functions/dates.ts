// Functions of a day. They also take a timestamp or text, and drop its time.

import { DATE, DOUBLE, INT, isText, STRING, TIMESTAMP } from '../../batch/types.ts';
import { castColumn } from '../cast.ts';
import { checkedTime, splitTime } from '../cast-time.ts';
import { addMonths, floorMod, isoWeekOf, lastDayOfMonth, toCivil, toEpochDay, weekdayOf } from '../civil.ts';
import { type Body, type EagerFunction, either, type Family, type SignatureRule, takes } from '../function.ts';
import { onNumbers, onScalars, rowWise } from '../row-wise.ts';
import { formatTime, WEEKDAYS } from '../time-pattern.ts';

const MONTHS_IN: ReadonlyMap<string, number> = new Map(
  Object.entries({ YEAR: 12, YYYY: 12, YY: 12, QUARTER: 3, Q: 3, MONTH: 1, MON: 1, MM: 1 }),
);
const NANOS_PER_MONTH = 31 * 86_400e9;

function part(help: string, of: (day: number) => number): EagerFunction {
  return { help, signature: takes([DATE], INT), body: onNumbers(of) };
}

/** Several of Hive's functions give their date as a STRING. */
function asText(body: Body): Body {
  return (args, call) => castColumn(body(args, { ...call, type: DATE }), STRING, call.arena, 'lenient');
}

/** The first day of the run of `months` months, counted from January, that holds a day. */
export function startOfPeriod(epochDay: number, months: number): number {
  const { year, month } = toCivil(epochDay);
  return toEpochDay(year, month - ((month - 1) % months), 1);
}

export const truncatesDates: SignatureRule = (args) =>
  args[1] && isText(args[1].type) ? takes([DATE, STRING], STRING)(args) : undefined;

export const truncateDates: Body = asText(
  rowWise((day: number, unit: string) => {
    const months = MONTHS_IN.get(unit.toUpperCase());
    return months && startOfPeriod(day, months);
  }),
);

function addMonthsKeepingEnd(day: number, months: number): number {
  const later = addMonths(day, months);
  return checkedTime(day === lastDayOfMonth(day) ? lastDayOfMonth(later) : later);
}

const addMonthsAndFormat = rowWise((time: bigint, months: number, pattern: string) => {
  const [day, nanosOfDay] = splitTime(time);
  return formatTime(addMonthsKeepingEnd(day, months), nanosOfDay, pattern);
});

function nextDay(day: number, name: string): number | null {
  const spellings = (weekday: string): string[] =>
    [2, 3, undefined].map((length) => weekday.slice(0, length).toLowerCase());
  const wanted = WEEKDAYS.findIndex((weekday) => spellings(weekday).includes(name.toLowerCase()));
  return wanted < 0 ? null : checkedTime(day + 1 + floorMod(wanted - weekdayOf(day + 1), 7));
}

/** The same day of two months, or the last of both, are whole months apart. Otherwise a month has 31 days. */
function monthsBetween(...times: bigint[]): number {
  const [a, b] = times.map(splitTime).map(([epochDay, nanos]) => ({
    ...toCivil(epochDay),
    isLast: epochDay === lastDayOfMonth(epochDay),
    nanos: Number(nanos - (nanos % 1_000_000_000n)),
  }));
  const months = 12 * (a.year - b.year) + a.month - b.month;
  if (a.day === b.day || (a.isLast && b.isLast)) return months;
  return Number((months + (a.day - b.day) / 31 + (a.nanos - b.nanos) / NANOS_PER_MONTH).toFixed(8));
}

export const dates: Family = {
  year: part('year(date) - the year', (day) => toCivil(day).year),
  quarter: part('quarter(date) - the quarter, from 1 to 4', (day) => Math.ceil(toCivil(day).month / 3)),
  month: part('month(date) - the month, from 1 to 12', (day) => toCivil(day).month),
  'day dayofmonth': part('day(date) - the day of the month', (day) => toCivil(day).day),
  dayofweek: part('dayofweek(date) - 1 for Sunday to 7 for Saturday', (day) => weekdayOf(day + 1) + 1),
  'weekofyear week': part('weekofyear(date) - the ISO week, from 1 to 53', isoWeekOf),
  to_date: {
    help: 'to_date(time) - the date of a timestamp or its text',
    signature: takes([DATE], DATE),
    body: ([date]) => date,
  },
  date_add: {
    help: 'date_add(date, n) - the date n days later',
    signature: takes([DATE, INT], DATE),
    body: onNumbers((day, days) => checkedTime(day + days)),
  },
  date_sub: {
    help: 'date_sub(date, n) - the date n days earlier',
    signature: takes([DATE, INT], DATE),
    body: onNumbers((day, days) => checkedTime(day - days)),
  },
  datediff: {
    help: 'datediff(end, start) - the days from start to end',
    signature: takes([DATE, DATE], INT),
    body: onNumbers((end, start) => end - start),
  },
  add_months: {
    help: "add_months(date, n[, pattern]) - the date n months later, as text; a month's last day stays the last",
    signature: either(takes([DATE, INT], STRING), takes([TIMESTAMP, INT, STRING], STRING)),
    body: (args, call) => (args.length > 2 ? addMonthsAndFormat : asText(onNumbers(addMonthsKeepingEnd)))(args, call),
  },
  last_day: {
    help: 'last_day(date) - the last day of its month, as text',
    signature: takes([DATE], STRING),
    body: asText(onNumbers(lastDayOfMonth)),
  },
  next_day: {
    help: "next_day(date, weekday) - the next date that is a weekday such as 'MO', 'TUE' or 'friday', as text",
    signature: takes([DATE, STRING], STRING),
    body: asText(rowWise(nextDay)),
  },
  months_between: {
    help: 'months_between(end, start) - the months from start to end, to eight places',
    signature: takes([TIMESTAMP, TIMESTAMP], DOUBLE),
    body: onScalars(monthsBetween),
  },
};
