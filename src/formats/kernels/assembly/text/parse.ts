// Spans of text to the values of one column. Each call writes one outcome byte a row, and gives 0 if all parsed.

import { byteAt, CR, copyBytes, LF, putByte, SPACE } from './bytes';
import { parseDecimal, parsePlainDecimal } from './decimal';
import { parseBoolean, parseInteger, parsePlainInteger } from './integer';
import * as Is from './outcome';
import { parseFloating } from './parse-float';
import { parseDate, parsePlainDate, parseTimestamp } from './parse-time';
import { isNull, spanEnd, spanStart } from './spans';

/** Reads the usual spelling of the kinds that have a quick way to do so. */
function parsePlain(kind: i32, start: usize, end: usize, target: usize, precision: i32, scale: i32): bool {
  if (kind === Is.INT) return inline.always(parsePlainInteger<i32>(start, end, target));
  if (kind === Is.BIGINT) return inline.always(parsePlainInteger<i64>(start, end, target));
  if (kind === Is.DECIMAL) return inline.always(parsePlainDecimal(start, end, target, precision, scale));
  if (kind === Is.DATE) return inline.always(parsePlainDate(start, end, target));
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

/** The first pass. It leaves all but nulls and plain spellings undecided. */
function parsePlainRun(
  kind: i32,
  spans: usize,
  stride: usize,
  count: usize,
  outcomes: usize,
  values: usize,
  precision: i32,
  scale: i32,
): i32 {
  let anyOutcome = Is.PARSED;
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const start = spanStart(span);
    const end = spanEnd(span);
    const target = values + row * inline.always(Is.widthOf(kind));
    let outcome = Is.NULL;
    if (!inline.always(isNull(start, end)))
      outcome = inline.always(parsePlain(kind, start, end, target, precision, scale)) ? Is.PARSED : Is.UNDECIDED;
    store<u8>(outcomes + row, outcome);
    anyOutcome |= outcome;
  }
  return anyOutcome;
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
  // Inlining with a constant kind gives each of the commonest a loop of its own.
  let anyOutcome = Is.PARSED;
  if (kind === Is.INT) anyOutcome = inline.always(parsePlainRun(Is.INT, spans, stride, count, outcomes, values, 0, 0));
  else if (kind === Is.BIGINT)
    anyOutcome = inline.always(parsePlainRun(Is.BIGINT, spans, stride, count, outcomes, values, 0, 0));
  else if (kind === Is.DATE)
    anyOutcome = inline.always(parsePlainRun(Is.DATE, spans, stride, count, outcomes, values, 0, 0));
  else if (kind === Is.DECIMAL)
    anyOutcome = inline.always(parsePlainRun(Is.DECIMAL, spans, stride, count, outcomes, values, precision, scale));
  else anyOutcome = inline.always(parsePlainRun(kind, spans, stride, count, outcomes, values, 0, 0));
  if (anyOutcome !== Is.UNDECIDED) return anyOutcome;

  anyOutcome = Is.PARSED;
  const width = Is.widthOf(kind);
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    let outcome = <i32>byteAt(outcomes + row);
    if (outcome === Is.UNDECIDED) {
      outcome = parseAny(kind, spanStart(span), spanEnd(span), values + row * width, precision, scale, flags);
      store<u8>(outcomes + row, outcome);
    }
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
