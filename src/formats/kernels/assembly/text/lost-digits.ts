// Numbers that parse as an inferred type, though it would not keep their digits.

import { byteAt, MINUS, PLUS, POINT, SPACE, ZERO } from './bytes';
import { exponent, fractionEnd, fractionStart, scan, wholeEnd, wholeStart } from './numeral';
import { spanEnd, spanStart } from './spans';

/** A double keeps any this many digits, and its own text has up to two more. */
const DOUBLE_DIGITS: usize = 15;

/** A plus or a leading zero marks a code rather than a quantity. */
function isCode(start: usize, end: usize): bool {
  const first = start + <usize>(byteAt(start) === MINUS);
  const hasLeadingZero = <u32>(byteAt(first) === ZERO) & <u32>(byteAt(first + 1) - ZERO <= 9) & <u32>(first + 1 < end);
  return (hasLeadingZero | <u32>(byteAt(start) === PLUS)) !== 0;
}

function isFiller(at: usize): bool {
  return byteAt(at) === ZERO || byteAt(at) === POINT;
}

/** Whether the scanned number fits a scale, or a double if that is negative. */
function isKept(scale: i32): bool {
  let end = fractionEnd;
  while (end > wholeStart && isFiller(end - 1)) end--;
  if (scale >= 0) return max(0, <i32>(end - fractionStart)) - exponent <= scale;
  if (fractionStart === wholeEnd) return wholeEnd - wholeStart <= DOUBLE_DIGITS;
  let start = wholeStart;
  while (start < end && isFiller(start)) start++;
  return end - start - <usize>(start < wholeEnd && end > wholeEnd) <= DOUBLE_DIGITS + 2;
}

/** The first row that is a code, or has more digits than fit `scale`, which is -1 for a double. Or else -1. */
export function findLostDigits(spans: usize, stride: usize, count: i32, scale: i32): i32 {
  // Text this short has no digits to lose. An integer's own parser refuses a fraction.
  const safeBytes: usize = scale < 0 ? DOUBLE_DIGITS : scale === 0 ? usize.MAX_VALUE : 0;
  for (let row = 0, span = spans; row < count; row++, span += stride) {
    let start = spanStart(span);
    let end = spanEnd(span);
    while (start < end && byteAt(start) <= SPACE) start++;
    if (end < start + 2) continue;
    if (inline.always(isCode(start, end))) return row;
    if (end - start <= safeBytes) continue;
    while (byteAt(end - 1) <= SPACE) end--;
    if (scan(start, end) && !isKept(scale)) return row;
  }
  return -1;
}
