// Splitting spans at a separator, for records and for each level of a nested value.

import { byteAt, hasBytes } from './bytes';
import { isNull, spanEnd, spanStart, storeSpan } from './spans';

let separator: usize = 0;
let separatorLength: usize = 0;
let escapeOrFirst: u32 = 0;
let hasEscape = false;

/** Sets where the calls that follow split. `escapeByte` is -1 for none. */
export function setSeparator(address: usize, length: usize, escapeByte: i32): void {
  separator = address;
  separatorLength = length;
  hasEscape = escapeByte >= 0;
  escapeOrFirst = hasEscape ? escapeByte : byteAt(address);
}

/** The first separator that is not escaped, or `end`. */
function findSeparator(start: usize, end: usize): usize {
  const firsts = v128.load8_splat(separator);
  const escapes = i8x16.splat(<i8>escapeOrFirst);
  let at = start;
  while (at < end) {
    const bytes = v128.load(at);
    const mask = i8x16.bitmask(v128.or(i8x16.eq(bytes, firsts), i8x16.eq(bytes, escapes)));
    if (mask === 0) {
      at += 16;
      continue;
    }
    at += ctz(mask);
    if (at + separatorLength > end) break;
    if (hasEscape && byteAt(at) === escapeOrFirst) at += 2;
    else if (separatorLength === 1 || hasBytes(at, separator, separatorLength)) return at;
    else at++;
  }
  return end;
}

/** Writes `width` spans for each. Those that it lacks, and all those of a null, are missing. */
export function splitFields(
  spans: usize,
  stride: usize,
  count: usize,
  width: usize,
  takesRest: bool,
  fields: usize,
): void {
  let field = fields;
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    let at = spanStart(span);
    const end = inline.always(isNull(at, spanEnd(span))) ? at - 1 : spanEnd(span);
    for (let left = width; left > 0; left--, field += 8) {
      if (at > end) {
        storeSpan(field, end + 1, end);
        continue;
      }
      const fieldEnd = takesRest && left === 1 ? end : inline.always(findSeparator(at, end));
      storeSpan(field, at, fieldEnd);
      at = fieldEnd + separatorLength;
    }
  }
}

/** Writes the `count + 1` offsets of lists, and their items' spans unless `items` is 0. An empty span has no items. */
export function splitItems(spans: usize, stride: usize, count: usize, offsets: usize, items: usize): usize {
  let total: usize = 0;
  store<usize>(offsets, 0);
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    const start = spanStart(span);
    const end = spanEnd(span);
    if (start < end && !inline.always(isNull(start, end))) {
      for (let at = start; at <= end; total++) {
        const itemEnd = inline.always(findSeparator(at, end));
        if (items !== 0) storeSpan(items + total * 8, at, itemEnd);
        at = itemEnd + separatorLength;
      }
    }
    store<usize>(offsets + row * 4, total, 4);
  }
  return total;
}

/** Clears the bit of each null in a bitmap, and gives whether there was one. */
export function markNulls(spans: usize, stride: usize, count: usize, validity: usize): bool {
  let hasNull = false;
  for (let row: usize = 0, span = spans; row < count; row++, span += stride) {
    if (!inline.always(isNull(spanStart(span), spanEnd(span)))) continue;
    store<u8>(validity + (row >> 3), byteAt(validity + (row >> 3)) & ~(1 << (<u32>row & 7)));
    hasNull = true;
  }
  return hasNull;
}
