import { byteAt, dropBlanks, firstBytes, MINUS, putWord, skipBlanks } from './bytes';
import { appendDigits, putUnsigned, shortNumber, skipZeros } from './digits';
import * as numeral from './numeral';
import { BLANKS_AROUND, FAILED, PARSED, SHORT_BOOLEANS, STRICT } from './outcome';

const TRUE: u64 = 0x65757274;
const FALSE: u64 = 0x65736c6166;

function storeInteger<T>(value: i64, target: usize): i32 {
  store<T>(target, <T>value);
  return <i64>(<T>value) === value ? PARSED : FAILED;
}

export function parseInteger<T>(start: usize, end: usize, target: usize, flags: i32): i32 {
  const first = flags & BLANKS_AROUND ? skipBlanks(start, end) : start;
  const last = flags & BLANKS_AROUND ? dropBlanks(first, end) : end;
  if (!numeral.scan(first, last) || numeral.fractionEnd !== last) return FAILED;
  if (flags & STRICT && skipZeros(numeral.fractionStart, last) !== last) return FAILED;
  const digits = skipZeros(numeral.wholeStart, numeral.wholeEnd);
  if (numeral.wholeEnd - digits > 19) return FAILED;
  const magnitude = appendDigits(0, digits, numeral.wholeEnd);
  if (magnitude > <u64>i64.MAX_VALUE + <u64>numeral.negative) return FAILED;
  return storeInteger<T>(numeral.negative ? -(<i64>magnitude) : <i64>magnitude, target);
}

export function parsePlainInteger<T>(start: usize, end: usize, target: usize): bool {
  const sign = <usize>(byteAt(start) === MINUS);
  const magnitude = inline.always(shortNumber(start + sign, end - start - sign));
  return magnitude >= 0 && storeInteger<T>(select<i64>(-magnitude, magnitude, sign), target) === PARSED;
}

/** Writes a minus sign if one is due. */
export function putSign(target: usize, negative: bool): usize {
  store<u8>(target, MINUS);
  return target + <usize>negative;
}

export function putInteger(target: usize, value: i64): usize {
  return inline.always(putUnsigned(putSign(target, value < 0), <u64>abs(value)));
}

export function parseBoolean(start: usize, end: usize, target: usize, flags: i32): i32 {
  const first = flags & BLANKS_AROUND ? skipBlanks(start, end) : start;
  const length = (flags & BLANKS_AROUND ? dropBlanks(first, end) : end) - first;
  const word = firstBytes(first, length);
  const isShort = length === 1 && (flags & SHORT_BOOLEANS) !== 0;
  const isTrue = isShort ? word === 0x31 || (word | 0x20) === 0x74 : length === 4 && (word | 0x20202020) === TRUE;
  const isFalse = isShort ? word === 0x30 || (word | 0x20) === 0x66 : length === 5 && (word | 0x2020202020) === FALSE;
  store<u8>(target, isTrue);
  return isTrue || isFalse ? PARSED : FAILED;
}

export function putBoolean(target: usize, value: bool): usize {
  return putWord(target, value ? TRUE : FALSE, value ? 4 : 5);
}
