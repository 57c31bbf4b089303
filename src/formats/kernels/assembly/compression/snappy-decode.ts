// Snappy's raw format: elements that are a literal or a copy, each led by a tag byte whose low two bits say which.

import { MEASURED_BYTES, measureElements, PAIR_SIZES, SIZES } from './snappy-sizes';

const LITERAL = 0;
const COPY_WITH_LONG_OFFSET = 3;
/** Literals longer than this keep their length in the bytes after the tag. */
const MOST_TAG_LITERAL: u32 = 60;
/** What the quick loop moves for every element, whatever its length. */
const STEP_BYTES: u32 = 32;
const MOST_SHORT_OFFSET: u32 = 0xffff;

const MOST_PAIR_BYTES: u32 = 11;
const LONG_RUN_BYTES: u32 = 64;
const MOST_PAUSE_BYTES: u32 = 16_384;

/** Eight bytes for each tag: a mask for the offset's low bits, its high bits, the length, and the least quick offset. */
const TAGS = <u32>memory.data(256 * 8, 8);

/** Where `decodeShortElements` stopped writing. */
let stoppedAt: u32 = 0;

function fillTags(): void {
  for (let tag: u32 = 0; tag < 256; tag++) {
    const kind = tag & 3;
    const length: u32 = kind === 1 ? 4 + ((tag >>> 2) & 7) : 1 + (tag >>> 2);
    const isShort = length <= STEP_BYTES && kind !== COPY_WITH_LONG_OFFSET;
    store<u16>(TAGS + 8 * tag, kind === 1 ? 0xff : kind === 2 ? 0xffff : 0);
    store<u16>(TAGS + 8 * tag, kind === 1 ? (tag >>> 5) << 8 : 0, 2);
    store<u8>(TAGS + 8 * tag, length, 4);
    store<i8>(TAGS + 8 * tag, isShort ? (kind === LITERAL ? 0 : length) : -1, 5);
  }
}

function shortOffset(source: u32, tag: u32): u32 {
  return (<u32>load<u16>(source, 1) & <u32>load<u16>(8 * tag, TAGS)) | <u32>load<u16>(8 * tag, TAGS + 2);
}

/** Literals and copies alternate at random, so short ones of both kinds take one path, with no branch to mispredict. */
function decodeShortElement(source: u32, tag: u32, offset: u32, target: u32): u32 {
  const chosen = select<u32>(target - offset, source + 1, tag & 3);
  const length = <u32>load<u8>(8 * tag, TAGS + 4);
  const second = v128.load(chosen, 16);
  v128.store(target, v128.load(chosen));
  v128.store(target, second, 16);
  return target + length;
}

/**
 * Takes two elements a turn. The caller's `sourceEnd` keeps the output in bounds, and lies in what was `measured`.
 * Unless it `isNear` to `start`, no short offset can reach before that.
 */
function decodeShortElements(source: u32, sourceEnd: u32, measured: u32, target: u32, start: u32, isNear: bool): u32 {
  const end = sourceEnd - measured;
  let at = source - measured;
  do {
    const size = <u32>load<u8>(at, SIZES);
    const pairSize = <u32>load<u8>(at, PAIR_SIZES);
    source = measured + at;
    at += pairSize;
    let tag = <u32>load<u8>(source);
    let offset = inline.always(shortOffset(source, tag));
    if (offset < <u32>load<i8>(8 * tag, TAGS + 5) || (isNear && target - offset < start)) break;
    target = inline.always(decodeShortElement(source, tag, offset, target));
    source += size;
    if (pairSize === size) continue;
    if (at > end) break;
    tag = <u32>load<u8>(source);
    offset = inline.always(shortOffset(source, tag));
    if (offset < <u32>load<i8>(8 * tag, TAGS + 5) || (isNear && target - offset < start)) break;
    target = inline.always(decodeShortElement(source, tag, offset, target));
    source = measured + at;
  } while (at < end);
  stoppedAt = target;
  return source;
}

/**
 * Numbers that count up come as pairs: a few literal bytes, and the rest copied from just before. A wide load there
 * would have to wait for the latest stores to reach the cache, so this loads only what one earlier store holds.
 */
function decodeNumberPairs(source: u32, sourceEnd: u32, target: u32, start: u32): u32 {
  while (source + MOST_PAIR_BYTES <= sourceEnd) {
    const literalTag = <u32>load<u8>(source);
    const copy = source + ((literalTag >>> 2) & 7);
    const tag = <u32>load<u8>(copy, 2);
    const offset = <u32>load<u8>(copy, 3);
    const middle = target + (literalTag >>> 2) + 1;
    // A literal of at most 8 bytes, and a copy of 4 to 7 from 8 to 255 bytes back.
    if ((literalTag & 0xe3) !== 0 || (tag & 0xf3) !== 1 || offset < 8 || offset > middle - start) break;
    store<u64>(target, load<u64>(source, 1));
    const moreBytes = tag >>> 2;
    const last = <u64>load<u32>(middle - offset + moreBytes);
    store<u64>(middle, <u64>load<u32>(middle - offset) | (last << (<u64>(8 * moreBytes))));
    source = copy + 4;
    target = middle + 4 + moreBytes;
  }
  stoppedAt = target;
  return source;
}

/** May write up to 15 bytes too many. */
function copyBack(target: u32, offset: u32, length: u32): void {
  if (offset >= 16) {
    for (let done: u32 = 0; done < length; done += 16) v128.store(target + done, v128.load(target + done - offset));
  } else if (offset >= 8) {
    for (let done: u32 = 0; done < length; done += 8) store<u64>(target + done, load<u64>(target + done - offset));
  } else {
    for (let done: u32 = 0; done < length; done++) store<u8>(target + done, load<u8>(target + done - offset));
  }
}

/** How far short elements can be read without filling `roomBytes`, as each takes at least two bytes. */
function safeEndOf(source: u32, sourceEnd: u32, roomBytes: u32): u32 {
  return min(sourceEnd, source + roomBytes / (STEP_BYTES / 2));
}

/** Whether the elements from `source` to `sourceEnd` make exactly the bytes from `start` to `end`. Both have slack. */
export function decodeSnappy(source: u32, sourceEnd: u32, start: u32, end: u32): bool {
  if (load<u8>(TAGS, 4) === 0) fillTags();
  let target = start;
  let pairsDueAt = source;
  let pauseBytes: u32 = 1;
  let measured = source;
  let measuredEnd = source;
  while (source < sourceEnd) {
    if (source >= pairsDueAt) {
      const afterPairs = decodeNumberPairs(source, safeEndOf(source, sourceEnd, end - target), target, start);
      // They are tried again at once after a long run of them, and seldom where there are none.
      pauseBytes = afterPairs - source > LONG_RUN_BYTES ? 1 : min(2 * pauseBytes, MOST_PAUSE_BYTES);
      pairsDueAt = afterPairs + pauseBytes;
      source = afterPairs;
      target = stoppedAt;
      if (source >= sourceEnd) break;
    }
    if (source >= measuredEnd) {
      measured = source;
      measuredEnd = min(min(sourceEnd, pairsDueAt), source + MEASURED_BYTES);
      measureElements(measured, measuredEnd);
    }
    const safeEnd = min(measuredEnd, safeEndOf(source, sourceEnd, end - target));
    if (target - start <= MOST_SHORT_OFFSET)
      source = inline.always(decodeShortElements(source, safeEnd, measured, target, start, true));
    else source = inline.always(decodeShortElements(source, safeEnd, measured, target, start, false));
    target = stoppedAt;
    if (source >= sourceEnd || target > end) break;
    const tag = <u32>load<u8>(source);
    const kind = tag & 3;
    let length = <u32>load<u8>(8 * tag, TAGS + 4);
    if (kind === LITERAL) {
      const lengthBytes = length > MOST_TAG_LITERAL ? length - MOST_TAG_LITERAL : 0;
      if (lengthBytes > 0) length = 1 + (load<u32>(source, 1) & (<u32>-1 >>> (32 - 8 * lengthBytes)));
      source += 1 + lengthBytes;
      if (source > sourceEnd || length - 1 >= sourceEnd - source || length > end - target) return false;
      if (length > 2 * STEP_BYTES) memory.copy(target, source, length);
      else for (let done: u32 = 0; done < length; done += 16) v128.store(target + done, v128.load(source + done));
      source += length;
    } else {
      const isLong = kind === COPY_WITH_LONG_OFFSET;
      const offset = isLong ? load<u32>(source, 1) : inline.always(shortOffset(source, tag));
      if (offset - 1 >= target - start || length > end - target) return false;
      copyBack(target, offset, length);
      source += isLong ? 5 : 1 + kind;
    }
    target += length;
  }
  return source === sourceEnd && target === end;
}
