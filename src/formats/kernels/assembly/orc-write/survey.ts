// Choosing the form for up to 512 values that hold no long sequence.

import { minMaxIntegers } from '../shared/min-max';
import { bitsOf, storedWidth } from './bit-packing';
import { MOST_PATCHES, storedForm, valueAt } from './run-forms';

export const FORM_DIRECT = 0;
export const FORM_DELTA = 1;
export const FORM_PATCHED_BASE = 2;

@unmanaged
export class Survey {
  least: i64;
  greatest: i64;
  form: i32;
  /** The bits for each value in that form. */
  width: i32;
  /** The bits of the greatest value less the least. */
  rangeBits: i32;
}

const SURVEY = memory.data(offsetof<Survey>(), 16);
const HISTOGRAM = memory.data(65 * 4, 16);
const SAMPLES = 16;
/** What a patched run takes beyond a direct one, besides its base and patches. */
const PATCHED_HEADER_BITS = 32;
const MOST_BASE_BITS = 55;
/** With a gap of 8 bits, a patch fills a word. */
const MOST_PATCH_WIDTH = 56;

/** Some readers check for overflow, so the difference of any two values in a sequence must fit. */
export function isSafeForDeltas(first: i64, last: i64): bool {
  return bitsOf(storedForm(first, true) | storedForm(last, true)) < 64;
}

/** The bits of the largest step, or -1 unless the values only rise or only fall. */
function stepBits(values: usize, count: i32): i32 {
  const first = valueAt(values, 0);
  const last = valueAt(values, count - 1);
  if (count < 3 || !isSafeForDeltas(first, last)) return -1;
  const later = last >= first ? values + 8 : values;
  const earlier = last >= first ? values : values + 8;
  let steps = i64x2.splat(0);
  let i = 0;
  for (; i + 2 < count; i += 2) {
    const high = v128.load(later + ((<usize>i) << 3));
    const low = v128.load(earlier + ((<usize>i) << 3));
    if (v128.any_true(i64x2.lt_s(high, low))) return -1;
    steps = v128.or(steps, i64x2.sub(high, low));
  }
  if (valueAt(later, count - 2) < valueAt(earlier, count - 2)) return -1;
  const lastStep = valueAt(later, count - 2) - valueAt(earlier, count - 2);
  return bitsOf(i64x2.extract_lane(steps, 0) | i64x2.extract_lane(steps, 1) | lastStep);
}

/** Looks at a sample, so that evenly spread values are spared the count of their widths. */
function mayHaveOutliers(values: usize, count: i32, least: i64, rangeBits: i32): bool {
  if (count < SAMPLES || rangeBits < 4) return false;
  // An odd stride does not fall in step with the usual periods.
  const stride = (count / SAMPLES - 1) | 1;
  let wide = 0;
  for (let i = 0; i < SAMPLES; i++) wide += <i32>((valueAt(values, i * stride) - least) >>> (rangeBits - 2) !== 0);
  return wide <= SAMPLES / 4;
}

function countWidths(values: usize, count: i32, least: i64): void {
  memory.fill(HISTOGRAM, 0, 65 * 4);
  for (let i = 0; i < count; i++) {
    const bucket = HISTOGRAM + (bitsOf(valueAt(values, i) - least) << 2);
    store<i32>(bucket, load<i32>(bucket) + 1);
  }
}

/** Takes the patched form if it saves an eighth, since it is a little slower to read. */
function considerPatching(values: usize, count: i32, result: Survey): void {
  const rangeBits = result.rangeBits;
  const baseBits = bitsOf(abs(result.least));
  if (baseBits > MOST_BASE_BITS || rangeBits === 64) return;
  let bestWidth = storedWidth(rangeBits);
  let bestBits = count * bestWidth;
  if (mayHaveOutliers(values, count, result.least, rangeBits)) {
    countWidths(values, count, result.least);
    for (let width = rangeBits - 1, patches = 0; width >= 1; width--) {
      patches += load<i32>(HISTOGRAM + ((width + 1) << 2));
      if (patches > MOST_PATCHES) break;
      const patchWidth = storedWidth(rangeBits - width);
      if (width !== storedWidth(width) || patchWidth > MOST_PATCH_WIDTH || width + patchWidth > 64) continue;
      const bits = count * width + patches * storedWidth(patchWidth + 8);
      if (bits >= bestBits) continue;
      bestWidth = width;
      bestBits = bits;
    }
  }
  if (8 * (bestBits + baseBits + PATCHED_HEADER_BITS) > 7 * count * result.width) return;
  result.form = FORM_PATCHED_BASE;
  result.width = bestWidth;
}

/** The result lasts until the next call. */
export function survey(values: usize, count: i32, isSigned: bool): Survey {
  const result = changetype<Survey>(SURVEY);
  const steps = stepBits(values, count);
  minMaxIntegers<i64>(values, count, SURVEY);
  result.rangeBits = bitsOf(result.greatest - result.least);
  result.form = FORM_DIRECT;
  result.width = storedWidth(bitsOf(storedForm(result.least, isSigned) | storedForm(result.greatest, isSigned)));
  // The code for one bit means "a fixed step" in a delta run.
  const deltaWidth = storedWidth(max(steps, 2));
  if (steps >= 0 && deltaWidth < result.width) {
    result.form = FORM_DELTA;
    result.width = deltaWidth;
  } else {
    considerPatching(values, count, result);
  }
  return result;
}
