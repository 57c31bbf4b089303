// Java's older classes count days in the hybrid calendar, which is Julian before 1582-10-15. Batches are proleptic
// Gregorian. Converting keeps the year, month and day that the writer meant, and so changes the count.

import { SECONDS_PER_DAY, shiftSeconds } from './seconds.ts';
import { JAVA_FIRST_SECOND, timeZone } from './zone.ts';

/** 1582-10-15, from which the two calendars agree. */
export const GREGORIAN_START_DAY = -141_427;
/** Julian 0000-03-01. A year that starts in March ends with its leap day. */
const JULIAN_YEAR_ZERO_DAY = -719_470;

/** A leap day that only the Julian calendar has, such as 1500-02-29, becomes March 1. */
export function dayToProleptic(hybridDay: number): number {
  if (hybridDay >= GREGORIAN_START_DAY) return hybridDay;
  const year = Math.floor((4 * (hybridDay - JULIAN_YEAR_ZERO_DAY) + 3) / 1461);
  return hybridDay + 2 - Math.floor(year / 100) + Math.floor(year / 400);
}

/** Converts the values of a date column in place. */
export function daysToProleptic(days: Int32Array): void {
  for (let row = 0; row < days.length; row++) {
    if (days[row] < GREGORIAN_START_DAY) days[row] = dayToProleptic(days[row]);
  }
}

function prolepticShift(seconds: number): number {
  if (seconds >= GREGORIAN_START_DAY * SECONDS_PER_DAY) return 0;
  const day = Math.floor(seconds / SECONDS_PER_DAY);
  return (dayToProleptic(day) - day) * SECONDS_PER_DAY;
}

/** Converts the values of a timestamp column in place. */
export function timestampsToProleptic(values: BigInt64Array): void {
  shiftSeconds(values, prolepticShift);
}

/** Converts moments in place, as Spark does: each keeps the date and time that Java's older classes showed in the zone. */
export function momentsToProleptic(values: BigInt64Array, zoneName: string): void {
  const [old, current] = [timeZone(zoneName, 'java'), timeZone(zoneName, 'tzdb')];
  shiftSeconds(values, (seconds) => {
    if (seconds >= JAVA_FIRST_SECOND) return 0;
    const hybridClock = seconds + old.offsetAt(seconds);
    const clock = hybridClock + prolepticShift(hybridClock);
    return clock - current.offsetAt(clock - current.offsetAt(clock)) - seconds;
  });
}
