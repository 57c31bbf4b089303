// Splitting JSON one level at a time. A call checks the syntax of the level that it splits, and writes a fault byte
// for each span. A null comes out as a missing span.

import { byteAt, COLON, LOWER_CASE, MINUS, putByte, QUOTE, skipBlanks, ZERO } from './bytes';
import { clearSpans, spanEnd, spanStart, storeSpan } from './spans';

const COMMA: u32 = 0x2c;
const BACKSLASH: u32 = 0x5c;
const OPEN_ARRAY: u32 = 0x5b;
const OPEN_OBJECT: u32 = 0x7b;
/** Each closing bracket is this far above its opening one. */
const TO_CLOSE: u32 = 2;
const NULL_WORD: u32 = 0x6c6c756e;
const MALFORMED: u8 = 1;
const UNKNOWN_KEY: u8 = 2;
/** What the letters b, f, n, r and t stand for after a backslash, by their place after a. */
const CONTROLS = memory.data<u8>([0, 8, 0, 0, 0, 12, 0, 0, 0, 0, 0, 0, 0, 10, 0, 0, 0, 13, 0, 9]);

/** The first quote or backslash, or some place from `end` on. */
function findQuoting(start: usize, end: usize): usize {
  let at = start;
  for (; at < end; at += 16) {
    const bytes = v128.load(at);
    const mask = i8x16.bitmask(v128.or(i8x16.eq(bytes, i8x16.splat(0x22)), i8x16.eq(bytes, i8x16.splat(0x5c))));
    if (mask !== 0) return at + ctz(mask);
  }
  return at;
}

// The functions that skip give the place after what they skipped, or 0 if it is malformed or unfinished.

function skipString(quote: usize, end: usize): usize {
  for (let at = quote + 1; at < end; at += 2) {
    at = inline.always(findQuoting(at, end));
    if (at < end && byteAt(at) === QUOTE) return at + 1;
  }
  return 0;
}

function skipNested(start: usize, end: usize): usize {
  let depth = 0;
  for (let at = start; at !== 0 && at < end; ) {
    const bracket = byteAt(at) | LOWER_CASE;
    depth += <i32>(bracket === OPEN_OBJECT) - <i32>(bracket === OPEN_OBJECT + TO_CLOSE);
    at = byteAt(at) === QUOTE ? inline.always(skipString(at, end)) : at + 1;
    if (depth === 0) return at;
  }
  return 0;
}

/** A number or a word, up to a blank, a comma or a closing bracket. */
function skipBare(start: usize, end: usize): usize {
  const first = byteAt(start);
  const isWord = first === 0x74 || first === 0x66 || first === 0x6e || first === 0x4e || first === 0x49;
  if (first - ZERO > 9 && first !== MINUS && !isWord) return 0;
  for (let at = start; at < end; at += 16) {
    const bytes = v128.load(at);
    const closes = i8x16.eq(v128.or(bytes, i8x16.splat(0x20)), i8x16.splat(0x7d));
    const ends = v128.or(i8x16.eq(bytes, i8x16.splat(0x2c)), i8x16.le_u(bytes, i8x16.splat(0x20)));
    const mask = i8x16.bitmask(v128.or(closes, ends));
    if (mask !== 0) return min(end, at + <usize>ctz(mask));
  }
  return end;
}

function skipValue(start: usize, end: usize): usize {
  if (start >= end) return 0;
  if (byteAt(start) === QUOTE) return inline.always(skipString(start, end));
  return (byteAt(start) | LOWER_CASE) === OPEN_OBJECT ? skipNested(start, end) : inline.always(skipBare(start, end));
}

/** Four hexadecimal digits, or -1. */
function hexUnit(start: usize, end: usize): i32 {
  let unit = 0;
  for (let at = start; at < start + 4; at++) {
    const digit = byteAt(at) - ZERO;
    const letter = (byteAt(at) | LOWER_CASE) - 0x61;
    if (at >= end || (digit > 9 && letter > 5)) return -1;
    unit = unit * 16 + <i32>(digit <= 9 ? digit : letter + 10);
  }
  return unit;
}

function putCodePoint(target: usize, point: u32): usize {
  if (point < 0x80) return putByte(target, point);
  const following: u32 = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  let at = putByte(target, (0xff80 >> following) | (point >> (6 * following)));
  for (let left = following; left > 0; left--) at = putByte(at, 0x80 | ((point >> (6 * (left - 1))) & 0x3f));
  return at;
}

/** Removes escapes in place, and gives the new end, or 0 for a bad escape or a lone surrogate. */
function removeEscapes(start: usize, end: usize): usize {
  let to = start;
  for (let at = start; at < end; at++) {
    let point = <i32>byteAt(at);
    if (point !== <i32>BACKSLASH) {
      to = putByte(to, point);
      continue;
    }
    const letter = byteAt(++at);
    if (letter === 0x75) {
      point = hexUnit(at + 1, end);
      at += 4;
      const low = point >> 10 === 0x36 && load<u16>(at + 1) === 0x755c ? hexUnit(at + 3, end) : -1;
      if (low >> 10 === 0x37) {
        point = 0x10000 + ((point & 0x3ff) << 10) + (low & 0x3ff);
        at += 6;
      }
    } else if (letter === QUOTE || letter === BACKSLASH || letter === 0x2f) point = letter;
    else point = letter - 0x61 < 20 && byteAt(CONTROLS + letter - 0x61) !== 0 ? byteAt(CONTROLS + letter - 0x61) : -1;
    if (point < 0 || point >> 11 === 0x1b) return 0;
    to = putCodePoint(to, point);
  }
  return to;
}

/** The end of a string's text, once it has no escapes. */
function unescapedEnd(start: usize, end: usize): usize {
  const first = inline.always(findQuoting(start, end));
  return first >= end ? end : removeEscapes(first, end);
}

/** Turns the span of each string into that of its text. Other values stay as they are written. */
export function unquoteStrings(spans: usize, stride: usize, count: usize, faults: usize): void {
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const start = spanStart(span);
    if (start >= spanEnd(span) || byteAt(start) !== QUOTE) continue;
    const end = inline.always(unescapedEnd(start + 1, spanEnd(span) - 1));
    storeSpan(span, start + 1, end === 0 ? start : end);
    if (end === 0) store<u8>(faults + row, MALFORMED);
  }
}

// The container being read, and its current member. `cursor` is 0 once it has proved malformed.
let cursor: usize = 0;
let closing: usize = 0;
let keyStart: usize = 0;
let keyEnd: usize = 0;
let valueStart: usize = 0;
let valueEnd: usize = 0;

/** Starts on a container. One that is missing or blank has no members, and is no fault. */
function enter(span: usize, bracket: u32): void {
  const start = skipBlanks(spanStart(span), spanEnd(span));
  closing = spanEnd(span) - 1;
  while (closing > start && byteAt(closing) <= 0x20) closing--;
  if (start >= spanEnd(span)) cursor = closing;
  else if (byteAt(start) === bracket && byteAt(closing) === bracket + TO_CLOSE) cursor = skipBlanks(start + 1, closing);
  else cursor = 0;
}

function fail(): bool {
  cursor = 0;
  return false;
}

/** Moves to the next member, if there is one. Its key keeps its quotes. */
function nextMember(hasKey: bool): bool {
  let at = cursor;
  const end = closing;
  if (at === 0 || at >= end) return false;
  if (hasKey) {
    keyStart = at;
    keyEnd = byteAt(at) === QUOTE ? inline.always(skipString(at, end)) : 0;
    if (keyEnd === 0) return fail();
    at = skipBlanks(keyEnd, end);
    if (byteAt(at) !== COLON) return fail();
    at = skipBlanks(at + 1, end);
  }
  valueStart = at;
  valueEnd = inline.always(skipValue(at, end));
  if (valueEnd === 0) return fail();
  at = skipBlanks(valueEnd, end);
  if (at < end && byteAt(at) !== COMMA) return fail();
  cursor = at < end ? skipBlanks(at + 1, end) : end;
  return true;
}

function storeValue(span: usize): void {
  const isNull = valueEnd - valueStart === 4 && load<u32>(valueStart) === NULL_WORD;
  storeSpan(span, valueStart, isNull ? valueStart - 1 : valueEnd);
}

function isName(name: usize, key: usize, length: usize): bool {
  const start = spanStart(name);
  if (spanEnd(name) - start !== length) return false;
  for (let at: usize = 0; at < length; at += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(start + at), v128.load(key + at)));
    if (differing !== 0) return at + <usize>ctz(differing) >= length;
  }
  return true;
}

function lowerCase(byte: u32): u32 {
  return byte - 0x41 < 26 ? byte | LOWER_CASE : byte;
}

function isNameInAnyCase(name: usize, key: usize, length: usize): bool {
  const start = spanStart(name);
  if (spanEnd(name) - start !== length) return false;
  for (let at: usize = 0; at < length; at++)
    if (lowerCase(byteAt(start + at)) !== lowerCase(byteAt(key + at))) return false;
  return true;
}

/** The index of the current key among `width` names, or -1. Keys mostly come in order, so it starts at `likely`. */
function findKey(names: usize, width: usize, likely: usize): isize {
  const key = keyStart + 1;
  const length = inline.always(unescapedEnd(key, keyEnd - 1)) - key;
  for (let tried: usize = 0; tried < width; tried++) {
    const index = likely + tried < width ? likely + tried : likely + tried - width;
    if (inline.always(isName(names + index * 8, key, length))) return index;
  }
  for (let index: usize = 0; index < width; index++) if (isNameInAnyCase(names + index * 8, key, length)) return index;
  return -1;
}

/** Writes for each object the spans of the values under `width` names, which are spans too. */
export function splitObjects(
  spans: usize,
  stride: usize,
  count: usize,
  names: usize,
  width: usize,
  fields: usize,
  faults: usize,
): void {
  clearSpans(fields, count * width);
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const rowFields = fields + row * width * 8;
    let index: isize = -1;
    enter(span, OPEN_OBJECT);
    while (inline.always(nextMember(true))) {
      index = inline.always(findKey(names, width, index + 1));
      if (index < 0) store<u8>(faults + row, UNKNOWN_KEY);
      else storeValue(rowFields + <usize>index * 8);
    }
    if (cursor !== 0) continue;
    store<u8>(faults + row, MALFORMED);
    clearSpans(rowFields, width);
  }
}

/**
 * Writes the `count + 1` offsets of arrays, or of objects if `hasKeys`, and gives the number of members. Unless
 * `members` is 0, it writes the span of each, after that of its key. A second call skips what the first found malformed.
 */
export function splitMembers(
  spans: usize,
  stride: usize,
  count: usize,
  hasKeys: bool,
  offsets: usize,
  members: usize,
  faults: usize,
): usize {
  let total: usize = 0;
  store<usize>(offsets, 0);
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const first = total;
    enter(span, hasKeys ? OPEN_OBJECT : OPEN_ARRAY);
    for (; load<u8>(faults + row) !== MALFORMED && nextMember(hasKeys); total++) {
      if (members === 0) continue;
      if (hasKeys) storeSpan(members + total * 16, keyStart, keyEnd);
      storeValue(hasKeys ? members + total * 16 + 8 : members + total * 8);
    }
    if (cursor === 0) {
      store<u8>(faults + row, MALFORMED);
      total = first;
    }
    store<usize>(offsets + row * 4, total, 4);
  }
  return total;
}

/** Finds the values of a top-level array, or values that simply follow one another. The last may be unfinished. */
export function findValues(text: usize, length: usize, starts: usize, ends: usize): usize {
  const end = text + length;
  let count: usize = 0;
  for (let at = skipBlanks(text, end); at < end; at = skipBlanks(at, end)) {
    if (byteAt(at) === COMMA || byteAt(at) === OPEN_ARRAY + TO_CLOSE) {
      at++;
      continue;
    }
    store<usize>(starts + count * 4, at - text);
    at = skipValue(at, end);
    if (at === 0) at = end;
    store<usize>(ends + count++ * 4, at - text);
  }
  return count;
}
