// Days since 1970 to and from the fields of the proleptic Gregorian calendar.

const DAYS_PER_ERA = 146_097;
/** The days from 0000-03-01 to 1970. A year that starts in March ends with its leap day. */
const EPOCH_DAY = 719_468;

export interface CivilDate {
  readonly year: number;
  /** From 1. */
  readonly month: number;
  readonly day: number;
}

export function floorMod(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}

export function toCivil(epochDay: number): CivilDate {
  const era = Math.floor((epochDay + EPOCH_DAY) / DAYS_PER_ERA);
  const dayOfEra = (epochDay + EPOCH_DAY - era * DAYS_PER_ERA) | 0;
  const century = ((4 * dayOfEra + 3) / DAYS_PER_ERA) | 0;
  const quarterDays = ((4 * dayOfEra + 3) % DAYS_PER_ERA) | 3;
  const dayOfYear = (quarterDays % 1461) >> 2;
  const monthFromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  const isNextYear = Number(monthFromMarch >= 10);
  return {
    year: 400 * era + 100 * century + ((quarterDays / 1461) | 0) + isNextYear,
    month: monthFromMarch + 3 - 12 * isNextYear,
    day: dayOfYear - (((153 * monthFromMarch + 2) / 5) | 0) + 1,
  };
}

/** A month or day out of its range carries into the next field. */
export function toEpochDay(year: number, month: number, day: number): number {
  const marchYear = year + Math.floor((month - 3) / 12);
  const leapDays = Math.floor(marchYear / 4) - Math.floor(marchYear / 100) + Math.floor(marchYear / 400);
  return 365 * marchYear + leapDays + Math.floor((153 * floorMod(month - 3, 12) + 2) / 5) + day - 1 - EPOCH_DAY;
}

export function lastDayOfMonth(epochDay: number): number {
  const { year, month } = toCivil(epochDay);
  return toEpochDay(year, month + 1, 0);
}

/** The same day of a later month, or its last day if it is shorter. */
export function addMonths(epochDay: number, months: number): number {
  const { year, month, day } = toCivil(epochDay);
  return Math.min(toEpochDay(year, month + months, day), toEpochDay(year, month + months + 1, 0));
}

/** 0 for Monday to 6 for Sunday. */
export function weekdayOf(epochDay: number): number {
  return floorMod(epochDay + 3, 7);
}

/** The ISO week, which belongs to the year of its Thursday. */
export function isoWeekOf(epochDay: number): number {
  const thursday = epochDay - weekdayOf(epochDay) + 3;
  const { year } = toCivil(thursday);
  return Math.floor((thursday - toEpochDay(year, 1, 1)) / 7) + 1;
}
