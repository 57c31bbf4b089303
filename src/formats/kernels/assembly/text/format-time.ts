import { MINUS, PLUS, POINT, putByte, putWord, SPACE, ZERO } from './bytes';
import { dropTrailingZeros } from './decimal';
import { countDigits, eightDigits, putPadded } from './digits';
import { DAYS_PER_ERA, DAYS_TO_EPOCH, floorDivide, SECONDS_PER_DAY, UTC } from './parse-time';

/** Three numbers of two digits, with a zero byte after the first and second where a separator goes. */
function threePairs(first: u32, second: u32, third: u32): u64 {
  return eightDigits(first * 1000000 + second * 1000 + third);
}

/** Outside 0000 to 9999, a year has a sign, as in ISO 8601. */
function putCentury(target: usize, year: i64): usize {
  const century = <u64>abs(year) / 100;
  if (<u64>year <= 9999) return putWord(target, (century / 10) | ((century % 10) << 8) | 0x3030, 2);
  return putPadded(putByte(target, year < 0 ? MINUS : PLUS), century, max(2, countDigits(century)));
}

export function putDate(target: usize, days: i64): usize {
  const era = floorDivide(days + DAYS_TO_EPOCH, DAYS_PER_ERA);
  const dayOfEra = <u32>(days + DAYS_TO_EPOCH - era * DAYS_PER_ERA);
  const yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146096) / 365;
  const dayOfYear = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
  const fromMarch = (5 * dayOfYear + 2) / 153;
  const isEarly = <u32>(fromMarch >= 10);
  const year = era * 400 + <i64>(yearOfEra + isEarly);
  const day = dayOfYear - (153 * fromMarch + 2) / 5 + 1;
  const rest = threePairs(<u32>(<u64>abs(year) % 100), fromMarch + 3 - 12 * isEarly, day);
  return putWord(inline.always(putCentury(target, year)), rest | 0x30302d30302d3030, 8);
}

export function putTimestamp(target: usize, seconds: i64, nanos: u64): usize {
  const days = floorDivide(seconds, SECONDS_PER_DAY);
  const time = <u32>(seconds - days * SECONDS_PER_DAY);
  const clock = threePairs(time / 3600, (time / 60) % 60, time % 60);
  const at = putWord(putByte(putDate(target, days), SPACE), clock | 0x30303a30303a3030, 8);
  return nanos === 0 ? at : dropTrailingZeros(putPadded(putByte(at, POINT), nanos, 9));
}

/** As Hive prints it in UTC, where there is always a fraction. */
export function putInstant(target: usize, seconds: i64, nanos: u64): usize {
  const at = putTimestamp(target, seconds, nanos);
  return putWord(putByte(nanos === 0 ? putByte(putByte(at, POINT), ZERO) : at, SPACE), UTC, 3);
}
