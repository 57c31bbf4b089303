// Offsets from UTC, out of the zone data that Intl holds.

import { SkepError } from '../errors.ts';
import { SECONDS_PER_DAY, shiftSeconds } from './seconds.ts';

/**
 * They differ before 1900. There `tzdb` gives a place's local mean time, as C++, Joda and java.time do, while
 * java.util.TimeZone gives the standard offset that the zone has today.
 */
export type ZoneRules = 'tzdb' | 'java';

export interface TimeZone {
  readonly isUtc: boolean;
  /** The seconds to add to a moment to get the wall-clock time. */
  offsetAt(utcSeconds: number): number;
  /** Turns the moments in a timestamp column into wall-clock times, in place. */
  toWallClock(values: BigInt64Array): void;
}

const UTC_NAME = /^(Etc\/)?(UTC|UCT|GMT0?|Universal|Zulu|Greenwich)$|^Z$/;
/** Java's names for a fixed offset, which is also how Intl prints one. */
const OFFSET_NAME = /^(?:GMT|UTC|UT)?(?:([+\-\u2212])(\d\d?):?(\d\d)?(?::(\d\d))?)?$/;
/** Java fixes these, where newer zone data makes them links to places. */
const FIXED_HOURS = new Map(Object.entries({ EST: -5, MST: -7, HST: -10 }));

const startOfYear = (year: number): number => Date.UTC(year, 0) / 1000;
/** From here on the two kinds of rules agree. */
export const JAVA_FIRST_SECOND = startOfYear(1900);
/** No zone changed before this. */
const FIRST_SECOND = startOfYear(1800);
/** From here on every zone follows a yearly rule, which repeats as the calendar does. */
const CYCLE_START_SECOND = startOfYear(2100);
const CYCLE_SECONDS = 146_097 * SECONDS_PER_DAY;
/** No zone has changed twice within this time. */
const PERIOD_SECONDS = 6 * SECONDS_PER_DAY;
const PERIODS = Math.ceil((CYCLE_START_SECOND + CYCLE_SECONDS - FIRST_SECOND) / PERIOD_SECONDS);

interface Period {
  readonly before: number;
  readonly after: number;
  /** The first second at which `after` holds. */
  readonly change: number;
}

function parseOffset(name: string): number | undefined {
  const match = OFFSET_NAME.exec(name);
  if (!match) return undefined;
  const [, sign = '+', hours = 0, minutes = 0, seconds = 0] = match;
  return (sign === '+' ? 1 : -1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

function askIntl(name: string): (utcSeconds: number) => number {
  try {
    const { format } = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset', day: 'numeric' });
    return (utcSeconds) => {
      const text = format(utcSeconds * 1000);
      return parseOffset(text.slice(text.indexOf('GMT'))) as number;
    };
  } catch (cause) {
    throw new SkepError('UNSUPPORTED', `the time zone '${name}' is not known`, { cause });
  }
}

function findPeriod(start: number, ask: (utcSeconds: number) => number): Period {
  let change = start + PERIOD_SECONDS;
  const before = ask(start);
  const after = ask(change);
  for (let unchanged = start; before !== after && change - unchanged > 1; ) {
    const middle = Math.floor((unchanged + change) / 2);
    if (ask(middle) === before) unchanged = middle;
    else change = middle;
  }
  return { before, after, change };
}

/** Intl takes microseconds for each answer, so it is asked once for each period that is used. */
function cachedOffsets(name: string, rules: ZoneRules): TimeZone['offsetAt'] {
  const ask = askIntl(name);
  const periods = new Array<Period | undefined>(PERIODS);
  const standardOffset = Math.min(ask(CYCLE_START_SECOND), ask(CYCLE_START_SECOND + 182 * SECONDS_PER_DAY));
  const [firstSecond, ancientOffset] =
    rules === 'java' ? [JAVA_FIRST_SECOND, standardOffset] : [FIRST_SECOND, ask(FIRST_SECOND)];
  return (utcSeconds) => {
    if (utcSeconds < firstSecond) return ancientOffset;
    const pastCycleStart = utcSeconds - CYCLE_START_SECOND;
    const second = pastCycleStart < 0 ? utcSeconds : CYCLE_START_SECOND + (pastCycleStart % CYCLE_SECONDS);
    const index = Math.floor((second - FIRST_SECOND) / PERIOD_SECONDS);
    periods[index] ??= findPeriod(FIRST_SECOND + index * PERIOD_SECONDS, ask);
    const period = periods[index];
    return second < period.change ? period.before : period.after;
  };
}

function loadZone(name: string, rules: ZoneRules): TimeZone {
  const hours = UTC_NAME.test(name) ? 0 : FIXED_HOURS.get(name);
  const fixedOffset = hours === undefined ? parseOffset(name) : hours * 3600;
  if (fixedOffset === 0) return { isUtc: true, offsetAt: () => 0, toWallClock() {} };
  const offsetAt = fixedOffset === undefined ? cachedOffsets(name, rules) : (): number => fixedOffset;
  return { isUtc: false, offsetAt, toWallClock: (values) => shiftSeconds(values, offsetAt) };
}

const zones = new Map<string, TimeZone>();

/** A zone by any name that Java accepts, such as `Europe/Oslo`, `US/Pacific`, `PST` or `GMT+05:30`. */
export function timeZone(name: string, rules: ZoneRules): TimeZone {
  const key = `${rules} ${name}`;
  const zone = zones.get(key) ?? loadZone(name, rules);
  zones.set(key, zone);
  return zone;
}

export function localZoneName(): string {
  return new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';
}
