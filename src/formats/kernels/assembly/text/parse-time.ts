// Dates and times in the proleptic Gregorian calendar.

import { powerOfTen } from '../shared/wide';
import { byteAt, COLON, dropBlanks, firstBytes, MINUS, PLUS, POINT, SPACE, skipBlanks, skipSign } from './bytes';
import { appendDigits, nonDigits, skipDigits, skipZeros } from './digits';
import { FAILED, PARSED, STRICT } from './outcome';

export const SECONDS_PER_DAY: i64 = 86400;
export const DAYS_PER_ERA: i64 = 146097;
/** From 0000-03-01 to 1970-01-01. Years that start in March have their leap day last. */
export const DAYS_TO_EPOCH: i64 = 719468;
export const UTC: u64 = 0x435455;
const GMT: u64 = 0x544d47;
const NO_DATE: i64 = i64.MIN_VALUE;
/** By month from 1, in one vector. */
export const MONTH_DAYS = memory.data<u8>([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0, 0, 0]);

// The state of the general reader.
let cursor: usize = 0;
let limit: usize = 0;
let isWellFormed = false;
let seconds: i64 = 0;
let nanos: i64 = 0;

function isLeapDay(year: u32, month: u32, day: u32): bool {
  return month === 2 && day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

/** Days since 1970 for a year from 0 to 9999, or NO_DATE. */
function epochDay(year: u32, month: u32, day: u32): i64 {
  if (month - 1 >= 12 || (day - 1 >= byteAt(MONTH_DAYS + month) && !isLeapDay(year, month, day))) return NO_DATE;
  const isEarly = <u32>(month <= 2);
  const years = year + 400 - isEarly;
  const centuries = years / 100;
  const dayOfYear = ((979 * (month + 12 * isEarly) - 2919) >> 5) + day - 1;
  return <i64>(((years * 1461) >> 2) - centuries + (centuries >> 2) + dayOfYear) - DAYS_PER_ERA - DAYS_TO_EPOCH;
}

/** Reads exactly yyyy-mm-dd. */
function plainDate(start: usize): i64 {
  const head = load<u64>(start) ^ 0x2d30302d30303030;
  const tail = <u64>(load<u16>(start, 8) ^ 0x3030);
  const digits = head | ((tail << 32) & 0xff00000000) | ((tail << 48) & 0xff00000000000000);
  if (((head & 0xff0000ff00000000) | nonDigits(digits)) !== 0) return NO_DATE;
  const pairs = head * 10 + (head >> 8);
  const year = <u32>(pairs & 0xff) * 100 + <u32>((pairs >> 16) & 0xff);
  return inline.always(epochDay(year, <u32>((pairs >> 40) & 0xff), <u32>((tail & 0xff) * 10 + (tail >> 8))));
}

function accept(byte: u32): bool {
  if (cursor === limit || byteAt(cursor) !== byte) return false;
  cursor++;
  return true;
}

function readNumber(leastDigits: usize, mostDigits: usize, mostValue: i64): i64 {
  const start = cursor;
  cursor = skipDigits(start, min(limit, start + mostDigits));
  const value = <i64>appendDigits(0, start, cursor);
  if (cursor - start < leastDigits || value > mostValue) isWellFormed = false;
  return value;
}

function readAfter(separator: u32, mostValue: i64): i64 {
  if (!accept(separator)) isWellFormed = false;
  return readNumber(1, 2, mostValue);
}

function readDate(): i64 {
  const usual = limit - cursor >= 10 ? plainDate(cursor) : NO_DATE;
  if (usual !== NO_DATE) {
    cursor += 10;
    return usual;
  }
  const sign: i64 = byteAt(cursor) === MINUS ? -1 : 1;
  cursor = skipSign(cursor, limit);
  const year = sign * readNumber(4, 11, i64.MAX_VALUE);
  const yearOfEra = ((year % 400) + 400) % 400;
  const month = readAfter(MINUS, 12);
  const days = epochDay(<u32>yearOfEra, <u32>month, <u32>readAfter(MINUS, 31));
  if (days === NO_DATE) isWellFormed = false;
  return days + ((year - yearOfEra) / 400) * DAYS_PER_ERA;
}

function readFraction(flags: i32): void {
  const start = cursor;
  nanos = readNumber(1, 9, i64.MAX_VALUE);
  nanos *= <i64>powerOfTen(9 - <i32>(cursor - start));
  cursor = flags & STRICT ? skipZeros(cursor, limit) : skipDigits(cursor, limit);
}

/** Reads exactly hh:mm:ss, or nothing. */
function readPlainTime(): bool {
  const digits = load<u64>(cursor) ^ 0x30303a30303a3030;
  const pairs = digits * 10 + (digits >> 8);
  const hour = <i64>pairs & 0xff;
  const minute = <i64>(pairs >> 24) & 0xff;
  const second = <i64>(pairs >> 48) & 0xff;
  if (limit - cursor < 8 || ((digits & 0x0000ff0000ff0000) | nonDigits(digits)) !== 0) return false;
  if (hour > 23 || minute > 59 || second > 59) return false;
  seconds += hour * 3600 + minute * 60 + second;
  cursor += 8;
  return true;
}

function readTime(flags: i32): void {
  if (!readPlainTime()) {
    seconds += readNumber(1, 2, 23) * 3600;
    seconds += readAfter(COLON, 59) * 60;
    if (!accept(COLON)) return;
    seconds += readNumber(1, 2, 59);
  }
  if (accept(POINT)) readFraction(flags);
}

/** Z, UTC, GMT, an offset such as +02, -0800 or +05:30, or an offset after UTC or GMT. */
function readZone(): void {
  accept(SPACE);
  if (accept(0x5a)) return;
  if (limit - cursor >= 3 && (firstBytes(cursor, 3) === UTC || firstBytes(cursor, 3) === GMT)) cursor += 3;
  const sign: i64 = accept(MINUS) ? -1 : accept(PLUS) ? 1 : 0;
  if (sign === 0) return;
  seconds -= sign * readNumber(1, 2, 18) * 3600;
  if (accept(COLON) || cursor < limit) seconds -= sign * readNumber(2, 2, 59) * 60;
}

/** Whether the text is a date, perhaps with a time. If so, `seconds` and `nanos` hold it. */
function readDateTime(start: usize, end: usize, hasZone: bool, flags: i32): bool {
  cursor = skipBlanks(start, end);
  limit = dropBlanks(cursor, end);
  isWellFormed = true;
  nanos = 0;
  seconds = readDate() * SECONDS_PER_DAY;
  if (skipDigits(cursor + 1, limit) > cursor + 1 && (accept(SPACE) || accept(0x54))) readTime(flags);
  if (hasZone) readZone();
  return isWellFormed && cursor === limit;
}

export function floorDivide(value: i64, divisor: i64): i64 {
  const quotient = value / divisor;
  return quotient - <i64>(quotient * divisor > value);
}

export function parseDate(start: usize, end: usize, target: usize, flags: i32): i32 {
  if (!readDateTime(start, end, false, flags)) return FAILED;
  const days = floorDivide(seconds, SECONDS_PER_DAY);
  if (flags & STRICT && (days * SECONDS_PER_DAY !== seconds || nanos !== 0)) return FAILED;
  store<i32>(target, <i32>days);
  return <i64>(<i32>days) === days ? PARSED : FAILED;
}

export function parseTimestamp(start: usize, end: usize, target: usize, hasZone: bool, flags: i32): i32 {
  if (!readDateTime(start, end, hasZone, flags)) return FAILED;
  store<i64>(target, nanos);
  store<i64>(target, seconds, 8);
  return PARSED;
}
