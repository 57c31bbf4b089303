// Cutting 64-bit values into the runs of integer run length encoding, version 2.

import {
  LEAST_REPEAT,
  MOST_RUN_VALUES,
  valueAt,
  writeDelta,
  writeDirect,
  writePatchedBase,
  writeSequence,
} from './run-forms';
import { FORM_DELTA, FORM_PATCHED_BASE, isSafeForDeltas, Survey, survey } from './survey';

/** A sequence of this many values is worth a run of its own at any width. */
const LONG_SEQUENCE = 64;
/** About what it costs to break off packed values for a repeat. */
const BREAK_BITS = 48;
const PAIR = memory.data(32, 16);

/** How many of the values go on by the step between the first two. */
function sequenceLength(values: usize, count: i32): i32 {
  if (count < LEAST_REPEAT) return count;
  const step = valueAt(values, 1) - valueAt(values, 0);
  const steps = i64x2.splat(step);
  let length = 2;
  for (; length + 4 <= count; length += 4) {
    const at = values + ((<usize>(length - 1)) << 3);
    const first = v128.xor(i64x2.sub(v128.load(at, 8), v128.load(at)), steps);
    const second = v128.xor(i64x2.sub(v128.load(at, 24), v128.load(at, 16)), steps);
    if (v128.any_true(v128.or(first, second))) break;
  }
  while (length < count && valueAt(values, length) - valueAt(values, length - 1) === step) length++;
  // A step this small cannot wrap around between two safe ends.
  const isSafe = <u64>abs(step) < (<u64>1) << 53 && isSafeForDeltas(valueAt(values, 0), valueAt(values, length - 1));
  return step === 0 || isSafe ? length : 2;
}

function writeLeadingSequence(out: usize, values: usize, count: i32, isSigned: bool): usize {
  return writeSequence(out, valueAt(values, 0), valueAt(values, 1) - valueAt(values, 0), count, isSigned);
}

function writeSurveyed(out: usize, values: usize, count: i32, shape: Survey, isSigned: bool): usize {
  if (shape.least === shape.greatest && count >= LEAST_REPEAT)
    return writeLeadingSequence(out, values, count, isSigned);
  if (shape.form === FORM_PATCHED_BASE) {
    return writePatchedBase(out, values, count, shape.least, shape.width, shape.rangeBits);
  }
  if (shape.form !== FORM_DELTA) return writeDirect(out, values, count, shape.width, isSigned);
  if (valueAt(values, 0) !== valueAt(values, 1)) return writeDelta(out, values, count, shape.width, isSigned);
  // The first step gives a delta run its direction, so the repeats before it go apart.
  const repeats = sequenceLength(values, count) - 1;
  const rest = writeValues(out, values, repeats, isSigned);
  return writeValues(rest, values + ((<usize>repeats) << 3), count - repeats, isSigned);
}

function writeValues(out: usize, values: usize, count: i32, isSigned: bool): usize {
  return count === 0 ? out : writeSurveyed(out, values, count, survey(values, count, isSigned), isSigned);
}

/** The first of every `stride`th position from which the next `stride` values may be in sequence, or `count`. */
function probeForSequence(values: usize, from: i32, count: i32, stride: i32): i32 {
  const third = (<usize>min(3, stride)) << 3;
  for (let i = from; i + stride < count; i += stride) {
    const at = values + ((<usize>i) << 3);
    const step = load<i64>(at, 8) - load<i64>(at);
    const near =
      ((load<i64>(at, 16) - load<i64>(at, 8)) ^ step) | ((load<i64>(at + third) - load<i64>(at + third - 8)) ^ step);
    if ((near | ((valueAt(at, stride) - load<i64>(at)) ^ (step * stride))) === 0) return i;
  }
  return count;
}

/** Writes up to 512 values, with the sequences that are long enough for their width in runs of their own. */
function writeWindow(out: usize, values: usize, count: i32, isSigned: bool): usize {
  const shape = survey(values, count, isSigned);
  const leastRepeat = max(LEAST_REPEAT, (shape.form === FORM_DELTA ? 2 * BREAK_BITS : BREAK_BITS) / shape.width);
  const stride = max(2, leastRepeat >>> 1);
  let target = out;
  let written = 0;
  for (let found = probeForSequence(values, 0, count, stride); found < count; ) {
    const step = valueAt(values, found + 1) - valueAt(values, found);
    let start = found;
    while (start > written && valueAt(values, start) - valueAt(values, start - 1) === step) start--;
    const sequence = values + ((<usize>start) << 3);
    const length = sequenceLength(sequence, count - start);
    if (length >= (step === 0 ? leastRepeat : 2 * leastRepeat)) {
      target = writeValues(target, values + ((<usize>written) << 3), start - written, isSigned);
      target = writeLeadingSequence(target, sequence, length, isSigned);
      written = start + length;
    }
    found = probeForSequence(values, max(written, found + stride), count, stride);
  }
  if (written === 0) return writeSurveyed(out, values, count, shape, isSigned);
  return writeValues(target, values + ((<usize>written) << 3), count - written, isSigned);
}

/** Gives the end of what it wrote, which takes at most 11 bytes for each value. */
export function encodeIntegers(out: usize, values: usize, count: i32, isSigned: bool): usize {
  let target = out;
  for (let done = 0; done < count; ) {
    const window = values + ((<usize>done) << 3);
    const most = min(count - done, MOST_RUN_VALUES);
    const length = sequenceLength(window, most);
    if (length >= LONG_SEQUENCE) {
      target = writeLeadingSequence(target, window, length, isSigned);
      done += length;
    } else {
      target = writeWindow(target, window, most, isSigned);
      done += most;
    }
  }
  return target;
}

/** One signed value, `count` times. */
export function encodeRepeat(out: usize, value: i32, count: i32): usize {
  let target = out;
  let rest = count;
  for (; rest >= LEAST_REPEAT; rest -= min(rest, MOST_RUN_VALUES)) {
    target = writeSequence(target, value, 0, min(rest, MOST_RUN_VALUES), true);
  }
  v128.store(PAIR, i64x2.splat(value));
  return writeValues(target, PAIR, rest, true);
}
