// The first pass over a column, which reads four rows at a time if all four have the commonest spelling. A vector
// holds eight characters of each of two rows. Both functions leave the other rows as they find them: undecided.

import { powerOfTen } from '../shared/wide';
import { DAYS_PER_ERA, DAYS_TO_EPOCH, MONTH_DAYS } from './parse-time';
import { spanEnd, spanStart } from './spans';

function loadPair(first: usize, second: usize): v128 {
  return v128.load64_lane(second, v128.load64_zero(first), 1);
}

function evenLanes(a: v128, b: v128): v128 {
  return v128.shuffle<i32>(a, b, 0, 2, 4, 6);
}

function oddLanes(a: v128, b: v128): v128 {
  return v128.shuffle<i32>(a, b, 1, 3, 5, 7);
}

/** The lengths of four spans, each plus one. */
function extents(span: usize, stride: usize): v128 {
  const front = loadPair(span, span + stride);
  const back = loadPair(span + 2 * stride, span + 3 * stride);
  return i32x4.sub(oddLanes(front, back), evenLanes(front, back));
}

/** Not zero if any byte is above 9. */
function aboveNine(front: v128, back: v128): v128 {
  return i8x16.sub_sat_u(i8x16.max_u(front, back), i8x16.splat(9));
}

/** Each two digits as one 16-bit number. */
function pairValues(digits: v128): v128 {
  return i16x8.shr_u(i16x8.mul(digits, i16x8.splat(0xa01)), 8);
}

/** Unsigned numbers of up to eight digits, of which exactly `scale` follow a point. `width` is 4 or 8. */
export function parseNumberQuads(
  spans: usize,
  stride: usize,
  count: usize,
  outcomes: usize,
  values: usize,
  width: usize,
  precision: i32,
  scale: i32,
): void {
  if (scale >= 8) return;
  const pointBytes = <usize>(scale > 0);
  const wholeBytes = i64x2.splat(<i64>(u64.MAX_VALUE >> (<u64>scale * 8)));
  const pointByte = i64x2.splat(scale > 0 ? (<i64>0xff) << (56 - <i64>scale * 8) : 0);
  const limits = i32x4.splat(<i32>powerOfTen(min(precision, 8)) - 1);
  const zeros = i8x16.splat(0x30);
  const places = i64x2.splat(0x0001020304050607);
  const frontCounts = i64x2.replace_lane(i64x2.splat(0), 1, 0x0404040404040404);
  const backCounts = i8x16.add(frontCounts, i8x16.splat(8));
  for (let row: usize = 0, span = spans; row + 4 <= count; row += 4, span += 4 * stride) {
    const counts = i32x4.sub(inline.always(extents(span, stride)), i32x4.splat(1 + <i32>pointBytes));
    const a = spanEnd(span) - 8;
    const b = spanEnd(span + stride) - 8;
    const c = spanEnd(span + 2 * stride) - 8;
    const d = spanEnd(span + 3 * stride) - 8;
    let front = loadPair(a, b);
    let back = loadPair(c, d);
    let faults = v128.or(i32x4.gt_s(counts, i32x4.splat(8)), i32x4.gt_s(i32x4.splat(scale + 1), counts));
    if (scale > 0) {
      const points = i8x16.splat(0x2e);
      faults = v128.or(faults, v128.and(v128.or(v128.xor(front, points), v128.xor(back, points)), pointByte));
      // Read one byte earlier, the whole part lies against the fraction.
      front = v128.bitselect(loadPair(a - 1, b - 1), front, wholeBytes);
      back = v128.bitselect(loadPair(c - 1, d - 1), back, wholeBytes);
    }
    front = v128.and(v128.xor(front, zeros), i8x16.gt_s(i8x16.swizzle(counts, frontCounts), places));
    back = v128.and(v128.xor(back, zeros), i8x16.gt_s(i8x16.swizzle(counts, backCounts), places));
    const hundreds = i32x4.splat(0x10064);
    const halves = i16x8.narrow_i32x4_s(
      i32x4.dot_i16x8_s(pairValues(front), hundreds),
      i32x4.dot_i16x8_s(pairValues(back), hundreds),
    );
    const numbers = i32x4.dot_i16x8_s(halves, i32x4.splat(0x12710));
    if (v128.any_true(v128.or(v128.or(faults, aboveNine(front, back)), i32x4.gt_s(numbers, limits)))) continue;
    store<u32>(outcomes + row, 0);
    if (width === 4) {
      v128.store(values + row * 4, numbers);
    } else {
      v128.store(values + row * 8, i64x2.extend_low_i32x4_u(numbers));
      v128.store(values + row * 8, i64x2.extend_high_i32x4_u(numbers), 16);
    }
  }
}

/** The digits of two dates as yyyymmdd. `heads` holds their first eight characters less the template's. */
function dateDigits(heads: v128, first: usize, second: usize): v128 {
  const yearsAndMonths = v128.bitselect(heads, i64x2.shr_u(heads, 8), i64x2.splat(0xffffffff));
  const tails = v128.xor(loadPair(first + 2, second + 2), i8x16.splat(0x30));
  return v128.bitselect(yearsAndMonths, tails, i64x2.splat(0xffffffffffff));
}

/** Days since 1970, by the arithmetic of `epochDay`. */
function epochDays(years: v128, months: v128, days: v128): v128 {
  const isEarly = i32x4.gt_s(i32x4.splat(3), months);
  const shifted = i32x4.add(i32x4.add(years, i32x4.splat(400)), isEarly);
  const centuries = i32x4.shr_u(i32x4.dot_i16x8_s(shifted, i32x4.splat(5243)), 19);
  const julian = i32x4.shr_u(i32x4.dot_i16x8_s(shifted, i32x4.splat(1461)), 2);
  const yearStarts = i32x4.add(i32x4.sub(julian, centuries), i32x4.shr_u(centuries, 2));
  const lateMonths = i32x4.add(months, v128.and(isEarly, i32x4.splat(12)));
  const monthStarts = i32x4.shr_u(i32x4.sub(i32x4.dot_i16x8_s(lateMonths, i32x4.splat(979)), i32x4.splat(2919)), 5);
  const sum = i32x4.add(i32x4.add(yearStarts, monthStarts), days);
  return i32x4.sub(sum, i32x4.splat(<i32>(DAYS_PER_ERA + DAYS_TO_EPOCH + 1)));
}

/** Exactly yyyy-mm-dd, other than a leap day. */
export function parseDateQuads(spans: usize, stride: usize, count: usize, outcomes: usize, values: usize): void {
  const template = i64x2.splat(0x2d30302d30303030);
  const dashes = i64x2.splat(<i64>0xff0000ff00000000);
  // A year is century × 100 + rest. A month and day are kept apart, as month × 256 + day.
  const weights = i64x2.splat(0x0001010000010064);
  const monthDays = v128.load(MONTH_DAYS);
  for (let row: usize = 0, span = spans; row + 4 <= count; row += 4, span += 4 * stride) {
    const a = spanStart(span);
    const b = spanStart(span + stride);
    const c = spanStart(span + 2 * stride);
    const d = spanStart(span + 3 * stride);
    const frontHeads = v128.xor(loadPair(a, b), template);
    const backHeads = v128.xor(loadPair(c, d), template);
    const front = inline.always(dateDigits(frontHeads, a, b));
    const back = inline.always(dateDigits(backHeads, c, d));
    const frontParts = i32x4.dot_i16x8_s(pairValues(front), weights);
    const backParts = i32x4.dot_i16x8_s(pairValues(back), weights);
    const months = i32x4.shr_u(oddLanes(frontParts, backParts), 8);
    const days = v128.and(oddLanes(frontParts, backParts), i32x4.splat(0xff));
    const badText = v128.or(v128.and(v128.or(frontHeads, backHeads), dashes), aboveNine(front, back));
    const badDays = v128.or(i32x4.gt_s(days, i8x16.swizzle(monthDays, months)), i32x4.eq(days, i32x4.splat(0)));
    const badLengths = v128.xor(inline.always(extents(span, stride)), i32x4.splat(11));
    if (v128.any_true(v128.or(v128.or(badText, badDays), badLengths))) continue;
    store<u32>(outcomes + row, 0);
    v128.store(values + row * 4, inline.always(epochDays(evenLanes(frontParts, backParts), months, days)));
  }
}
