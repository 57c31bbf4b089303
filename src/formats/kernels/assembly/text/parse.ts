// Spans of text to the values of one column. Each call writes one outcome byte a row, and gives 0 if all parsed.

import { byteAt, CR, copyBytes, firstBytes, LF, putByte, SPACE } from './bytes';
import { parseDecimal, parsePlainDecimal } from './decimal';
import { parseBoolean, parseInteger, parsePlainInteger } from './integer';
import * as Is from './outcome';
import { parseFloating } from './parse-float';
import { parseDate, parseTimestamp } from './parse-time';
import { parseDateQuads, parseNumberQuads } from './quads';
import { isNull, markerStartsWithDigit, spanEnd, spanStart } from './spans';

/** Reads the usual spelling of the kinds that have a quick way to do so. */
function parsePlain(kind: i32, start: usize, end: usize, target: usize, precision: i32, scale: i32): bool {
  if (kind === Is.INT) return inline.always(parsePlainInteger<i32>(start, end, target));
  if (kind === Is.BIGINT) return inline.always(parsePlainInteger<i64>(start, end, target));
  if (kind === Is.DECIMAL) return inline.always(parsePlainDecimal(start, end, target, precision, scale));
  if (kind === Is.TINYINT) return parsePlainInteger<i8>(start, end, target);
  return kind === Is.SMALLINT && parsePlainInteger<i16>(start, end, target);
}

function parseAny(kind: i32, start: usize, end: usize, target: usize, precision: i32, scale: i32, flags: i32): i32 {
  if (start === end) return flags & Is.EMPTY_IS_NULL ? Is.NULL : Is.FAILED;
  if (kind === Is.DOUBLE) return parseFloating<f64>(start, end, target, flags);
  if (kind === Is.FLOAT) return parseFloating<f32>(start, end, target, flags);
  if (kind === Is.BOOLEAN) return parseBoolean(start, end, target, flags);
  if (kind === Is.TINYINT) return parseInteger<i8>(start, end, target, flags);
  if (kind === Is.SMALLINT) return parseInteger<i16>(start, end, target, flags);
  if (kind === Is.INT) return parseInteger<i32>(start, end, target, flags);
  if (kind === Is.BIGINT) return parseInteger<i64>(start, end, target, flags);
  if (kind === Is.DATE) return parseDate(start, end, target, flags);
  if (kind === Is.DECIMAL || kind === Is.WIDE_DECIMAL) return parseDecimal(start, end, target, precision, scale);
  return parseTimestamp(start, end, target, kind === Is.INSTANT, flags);
}

function isAllParsed(outcomes: usize, count: usize): bool {
  let all: u64 = 0;
  for (let row: usize = 0; row < count; row += 8) all |= firstBytes(outcomes + row, count - row);
  return all === 0;
}

export function parseFixed(
  spans: usize,
  stride: usize,
  count: usize,
  outcomes: usize,
  flags: i32,
  values: usize,
  kind: i32,
  precision: i32,
  scale: i32,
): i32 {
  const width = Is.widthOf(kind);
  memory.fill(outcomes, <u8>Is.UNDECIDED, count);
  if (!markerStartsWithDigit()) {
    if (kind === Is.DATE) parseDateQuads(spans, stride, count, outcomes, values);
    if (kind === Is.DECIMAL) parseNumberQuads(spans, stride, count, outcomes, values, width, precision, scale);
    if (kind === Is.INT || kind === Is.BIGINT) parseNumberQuads(spans, stride, count, outcomes, values, width, 8, 0);
    if (isAllParsed(outcomes, count)) return Is.PARSED;
  }
  let anyOutcome = Is.PARSED;
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    if (load<u8>(outcomes + row) === Is.PARSED) continue;
    const start = spanStart(span);
    const end = spanEnd(span);
    const target = values + row * width;
    let outcome = Is.PARSED;
    if (inline.always(isNull(start, end))) outcome = Is.NULL;
    else if (!inline.always(parsePlain(kind, start, end, target, precision, scale))) {
      outcome = parseAny(kind, start, end, target, precision, scale, flags);
    }
    store<u8>(outcomes + row, outcome);
    anyOutcome |= outcome;
  }
  return anyOutcome;
}

/** Most fields are short but vary in length, so copying too much costs less than a branch. */
function copyField(target: usize, source: usize, length: usize): usize {
  v128.store(target, v128.load(source));
  v128.store(target, v128.load(source, 16), 16);
  v128.store(target, v128.load(source, 32), 32);
  if (length > 48) inline.always(copyBytes(target + 48, source + 48, length - 48));
  return target + length;
}

/** An escape stands for the byte after it, except that r and n stand for CR and LF. */
function copyUnescaped(target: usize, start: usize, end: usize, escapeByte: u32): usize {
  let to = target;
  for (let at = start; at < end; at++) {
    let byte = byteAt(at);
    if (byte === escapeByte && at + 1 < end) {
      byte = byteAt(++at);
      byte = byte === 0x72 ? CR : byte === 0x6e ? LF : byte;
    }
    to = putByte(to, byte);
  }
  return to;
}

/** Where UTF-8 text ends when cut to `mostCharacters` code points. */
function cutText(start: usize, end: usize, mostCharacters: usize): usize {
  let characters: usize = 0;
  for (let at = start; at < end; at++) {
    if ((byteAt(at) & 0xc0) !== 0x80 && ++characters > mostCharacters) return at;
  }
  return end;
}

function dropSpaces(start: usize, end: usize): usize {
  let at = end;
  while (at > start && byteAt(at - 1) === SPACE) at--;
  return at;
}

/** `parseText` for text that is taken as it is. */
function copyText(spans: usize, stride: usize, count: usize, outcomes: usize, offsets: usize, data: usize): i32 {
  let used = load<usize>(offsets);
  let anyOutcome = Is.PARSED;
  memory.fill(outcomes, <u8>Is.PARSED, count);
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const start = spanStart(span);
    const end = spanEnd(span);
    if (inline.always(isNull(start, end))) {
      store<u8>(outcomes + row, Is.NULL);
      anyOutcome = Is.NULL;
    } else {
      inline.always(copyField(data + used, start, end - start));
      used += end - start;
    }
    store<usize>(offsets + row * 4, used, 4);
  }
  return anyOutcome;
}

/** Appends to `data`, from the offset at `offsets` on. `mostCharacters` and `escapeByte` are -1 for none. */
export function parseText(
  spans: usize,
  stride: usize,
  count: usize,
  outcomes: usize,
  flags: i32,
  offsets: usize,
  data: usize,
  mostCharacters: usize,
  escapeByte: i32,
): i32 {
  if (escapeByte < 0 && <isize>mostCharacters < 0) return copyText(spans, stride, count, outcomes, offsets, data);
  let to = data + load<usize>(offsets);
  let anyOutcome = Is.PARSED;
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const start = spanStart(span);
    const end = spanEnd(span);
    let outcome = Is.NULL;
    if (!inline.always(isNull(start, end))) {
      const value = to;
      outcome = Is.PARSED;
      to =
        escapeByte < 0 ? inline.always(copyField(to, start, end - start)) : copyUnescaped(to, start, end, escapeByte);
      if (to - value > mostCharacters) {
        const cut = cutText(value, to, mostCharacters);
        if (flags & Is.STRICT && dropSpaces(cut, to) > cut) outcome = Is.FAILED;
        to = outcome === Is.FAILED ? value : cut;
      }
      if (flags & Is.UNPADDED) to = dropSpaces(value, to);
    }
    store<usize>(offsets + row * 4, to - data, 4);
    store<u8>(outcomes + row, outcome);
    anyOutcome |= outcome;
  }
  return anyOutcome;
}
