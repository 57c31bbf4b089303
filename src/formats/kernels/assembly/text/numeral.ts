import { byteAt, LOWER_CASE, MINUS, POINT, skipSign, ZERO } from './bytes';
import { skipDigits } from './digits';

/** Past the length of any text, so that a clamped exponent still means zero or overflow. */
const MOST_EXPONENT: i64 = 1 << 30;

// The parts of the number that `scan` read last, such as -12.5e3. Either run of digits may be empty.
export let negative = false;
export let wholeStart: usize = 0;
export let wholeEnd: usize = 0;
export let fractionStart: usize = 0;
export let fractionEnd: usize = 0;
export let exponent = 0;

function scanExponent(start: usize, end: usize): bool {
  const digits = skipSign(start, end);
  if (digits === end || skipDigits(digits, end) !== end) return false;
  let size: i64 = 0;
  for (let at = digits; at < end; at++) size = min(MOST_EXPONENT, size * 10 + <i64>(byteAt(at) - ZERO));
  exponent = <i32>(byteAt(start) === MINUS ? -size : size);
  return true;
}

/** Whether all of the text is one number. */
export function scan(start: usize, end: usize): bool {
  wholeStart = skipSign(start, end);
  wholeEnd = skipDigits(wholeStart, end);
  fractionStart = wholeEnd < end && byteAt(wholeEnd) === POINT ? wholeEnd + 1 : wholeEnd;
  fractionEnd = skipDigits(fractionStart, end);
  negative = byteAt(start) === MINUS;
  exponent = 0;
  if (wholeStart === wholeEnd && fractionStart === fractionEnd) return false;
  return fractionEnd === end || ((byteAt(fractionEnd) | LOWER_CASE) === 0x65 && scanExponent(fractionEnd + 1, end));
}
