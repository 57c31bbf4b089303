// The records of OpenCSVSerde and of CSV files. Quotes and escapes are removed in place.

import { getBit } from '../shared/bitmap';
import { byteAt, CR, copyBytes, LF, putByte, SPACE } from './bytes';
import { clearSpans, isNull, spanEnd, spanStart, storeSpan } from './spans';

const SPARE_SPAN = memory.data(8);

let separator: u32 = 0;
let quote: u32 = 0;
let escapeByte: u32 = 0;

export function setQuoting(separatorByte: u32, quoteByte: u32, escapingByte: u32): void {
  separator = separatorByte;
  quote = quoteByte;
  escapeByte = escapingByte;
}

function skipSpaces(start: usize, end: usize): usize {
  let at = start;
  while (at < end && byteAt(at) === SPACE && SPACE !== separator) at++;
  return at;
}

/** Where a field's text starts: after its opening quote, or else at `start`. */
function skipOpeningQuote(start: usize, end: usize): usize {
  const at = skipSpaces(start, end);
  return at < end && byteAt(at) === quote ? at + 1 : start;
}

/** The first of any of three bytes, or `end`. */
function findAny(start: usize, end: usize, a: u32, b: u32, c: u32): usize {
  for (let at = start; at < end; at += 16) {
    const bytes = v128.load(at);
    const either = v128.or(i8x16.eq(bytes, i8x16.splat(<i8>a)), i8x16.eq(bytes, i8x16.splat(<i8>b)));
    const mask = i8x16.bitmask(v128.or(either, i8x16.eq(bytes, i8x16.splat(<i8>c))));
    if (mask !== 0) return min(end, at + <usize>ctz(mask));
  }
  return end;
}

/** Writes the span of the field at `start`, and gives where the field ends, or 0 if its quote never closes. */
function readField(start: usize, end: usize, field: usize): usize {
  const first = skipOpeningQuote(start, end);
  let isQuoted = first !== start;
  // Nothing moves until the first byte that has a meaning.
  let at = inline.always(findAny(first, end, isQuoted ? quote : separator, quote, escapeByte));
  let to = at;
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

function isLineEnd(byte: u32): bool {
  return byte === LF || byte === CR;
}

function isFieldStart(recordStart: usize, at: usize): bool {
  let before = at;
  while (before > recordStart && byteAt(before - 1) === SPACE && SPACE !== separator) before--;
  return before === recordStart || byteAt(before - 1) === separator;
}

/** The first line end outside quotes, or `end`. A quote opens only at the start of a field. */
function findRecordEnd(start: usize, end: usize): usize {
  for (let at = start; at < end; at++) {
    at = inline.always(findAny(at, end, quote, LF, CR));
    if (at === end || byteAt(at) !== quote) return at;
    if (!isFieldStart(start, at)) continue;
    at = inline.always(findAny(at + 1, end, quote, quote, quote));
    while (at + 1 < end && byteAt(at + 1) === quote) at = findAny(at + 2, end, quote, quote, quote);
  }
  return end;
}

/**
 * Finds the records of a CSV file, where a quoted field may hold line ends. Writes their offsets into the text, and
 * gives their count. Those with nothing but separators and blanks are left out.
 */
export function findCsvRecords(text: usize, length: usize, starts: usize, ends: usize): usize {
  const end = text + length;
  let count: usize = 0;
  for (let start = text; start < end; ) {
    let at = start;
    while (at < end && !isLineEnd(byteAt(at)) && (byteAt(at) === separator || byteAt(at) <= SPACE)) at++;
    const isBlank = at === end || isLineEnd(byteAt(at));
    at = findRecordEnd(start, end);
    if (!isBlank) {
      store<usize>(starts + count * 4, start - text);
      store<usize>(ends + count++ * 4, at - text);
    }
    start = at + 1;
  }
  return count;
}

/**
 * Writes `width` spans for each record, and its number of fields, or -1 if a quote was left open. Empty fields past
 * `width` do not count. An unquoted field that is empty or the null marker is missing.
 */
export function splitCsv(
  spans: usize,
  stride: usize,
  count: usize,
  width: usize,
  skipsSpaces: bool,
  fields: usize,
  counts: usize,
): void {
  clearSpans(fields, count * width);
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const end = spanEnd(span);
    let found: usize = 0;
    let before = spanStart(span) - 1;
    for (let index: usize = 0; before !== 0 && before < end; index++) {
      const field = index < width ? fields + (row * width + index) * 8 : SPARE_SPAN;
      const start = skipsSpaces ? skipSpaces(before + 1, end) : before + 1;
      before = inline.always(readField(start, end, field));
      const isAbsent = spanStart(field) === start && (before === start || inline.always(isNull(start, before)));
      if (isAbsent) clearSpans(field, 1);
      if (index < width || !isAbsent) found = index + 1;
    }
    store<i32>(counts + row * 4, before === 0 ? -1 : <i32>found);
  }
}

function needsQuotes(start: usize, end: usize): bool {
  if (start === end || byteAt(start) <= SPACE || inline.always(isNull(start, end))) return true;
  return (
    inline.always(findAny(start, end, quote, LF, CR)) < end ||
    inline.always(findAny(start, end, separator, CR, CR)) < end
  );
}

/** Quotes the values that would not read back bare. The offsets change in place. */
export function quoteFields(text: usize, validity: usize, count: i32, offsets: usize, data: usize): void {
  let from = text;
  let to = data;
  for (let row = 0; row < count; row++) {
    const end = text + load<usize>(offsets + <usize>row * 4, 4);
    if ((validity === 0 || getBit(validity, row)) && needsQuotes(from, end)) {
      to = putByte(to, quote);
      for (; from < end; from++) to = putByte(byteAt(from) === quote ? putByte(to, quote) : to, byteAt(from));
      to = putByte(to, quote);
    }
    to = inline.always(copyBytes(to, from, end - from));
    from = end;
    store<usize>(offsets + <usize>row * 4, to - data, 4);
  }
}
