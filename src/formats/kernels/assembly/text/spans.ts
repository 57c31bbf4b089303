// A span is two addresses: that of the byte before a piece of text, and that of the byte after it. Neighbouring fields
// can then share the delimiter between them. A span whose addresses are equal is missing.

import { getBit } from '../shared/bitmap';
import { firstBytes, hasBytes } from './bytes';

export function spanStart(span: usize): usize {
  return load<usize>(span) + 1;
}

export function spanEnd(span: usize): usize {
  return load<usize>(span, 4);
}

export function storeSpan(span: usize, start: usize, end: usize): void {
  store<usize>(span, start - 1);
  store<usize>(span, end, 4);
}

/** Makes spans missing, at an address around which it is safe to read. */
export function clearSpans(spans: usize, count: usize): void {
  for (let span = spans; span < spans + count * 8; span += 8) store<u64>(span, 0x4000000040);
}

/** The spans of ranges of `data`. Those that are null in `validity`, if there is one, are missing. */
export function spansOfRanges(
  data: usize,
  starts: usize,
  ends: usize,
  validity: usize,
  count: i32,
  spans: usize,
): void {
  for (let row = 0; row < count; row++) {
    const start = data + load<usize>(starts + <usize>row * 4);
    const isPresent = validity === 0 || getBit(validity, row);
    storeSpan(spans + <usize>row * 8, start, isPresent ? data + load<usize>(ends + <usize>row * 4) : start - 1);
  }
}

export function measureSpans(spans: usize, stride: usize, count: i32): f64 {
  let total: i64 = 0;
  for (let span = spans; span < spans + <usize>count * stride; span += stride) {
    total += <i64>max<isize>(0, spanEnd(span) - spanStart(span));
  }
  return <f64>total;
}

let markerAddress: usize = 0;
let markerLength: usize = 0;
let markerWord: u64 = 0;
let markerMask: u64 = 0;

/** Sets the text that stands for NULL in the calls that follow. A length of -1 means that none does. */
export function setNullMarker(address: usize, length: usize): void {
  markerAddress = address;
  markerLength = length;
  markerWord = firstBytes(address, length);
  markerMask = length >= 8 ? u64.MAX_VALUE : ((<u64>1) << (<u64>length * 8)) - 1;
}

/** Whether the null marker could be taken for an unsigned number or a date. */
export function markerStartsWithDigit(): bool {
  return <isize>markerLength > 0 && <u32>(markerWord & 0xff) - 0x30 <= 9;
}

/** Whether a span is missing or holds the null marker. */
export function isNull(start: usize, end: usize): bool {
  if (end < start) return true;
  // One branch for both tests, since the length alone is hard to predict.
  if ((((load<u64>(start) & markerMask) ^ markerWord) | <u64>((end - start) ^ markerLength)) !== 0) return false;
  return markerLength <= 8 || hasBytes(start, markerAddress, markerLength);
}
