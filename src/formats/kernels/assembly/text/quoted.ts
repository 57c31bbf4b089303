// OpenCSVSerde's records. Quotes and escapes are removed in place.

import { byteAt, putByte, SPACE } from './bytes';
import { spanEnd, spanStart, storeSpan } from './spans';

let separator: u32 = 0;
let quote: u32 = 0;
let escapeByte: u32 = 0;

export function setQuoting(separatorByte: u32, quoteByte: u32, escapingByte: u32): void {
  separator = separatorByte;
  quote = quoteByte;
  escapeByte = escapingByte;
}

/** Where a field's text starts: after its opening quote, or else at `start`. */
function skipOpeningQuote(start: usize, end: usize): usize {
  let at = start;
  while (at < end && byteAt(at) === SPACE && SPACE !== separator) at++;
  return at < end && byteAt(at) === quote ? at + 1 : start;
}

/** Writes the span of the field at `start`, and gives where the field ends, or 0 if its quote never closes. */
function readField(start: usize, end: usize, field: usize): usize {
  const first = skipOpeningQuote(start, end);
  let isQuoted = first !== start;
  let to = first;
  let at = first;
  for (; at < end; at++) {
    let byte = byteAt(at);
    if (byte === separator && !isQuoted) break;
    if (byte === escapeByte || (byte === quote && isQuoted)) {
      const next = at + 1 < end ? byteAt(at + 1) : 0x100;
      if (next === quote || (next === escapeByte && byte === escapeByte)) {
        byte = byteAt(++at);
      } else if (byte === quote) {
        isQuoted = false;
        continue;
      }
    }
    to = putByte(to, byte);
  }
  storeSpan(field, first, isQuoted ? first - 1 : to);
  return isQuoted ? 0 : at;
}

/** Writes `width` spans for each record, and a byte that is 1 if a quote was left open. A blank record has no fields. */
export function splitQuoted(
  spans: usize,
  stride: usize,
  count: usize,
  width: usize,
  fields: usize,
  unclosed: usize,
): void {
  let field = fields;
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const end = spanEnd(span);
    let before = spanStart(span) === end ? end : spanStart(span) - 1;
    for (let left = width; left > 0; left--, field += 8) {
      if (before === 0 || before === end) storeSpan(field, end + 1, end);
      else before = readField(before + 1, end, field);
    }
    store<u8>(unclosed + row, before === 0);
  }
}
