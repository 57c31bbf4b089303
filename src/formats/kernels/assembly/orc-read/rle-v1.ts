// Byte runs and version 1 of the integer runs, whose headers are alike. The last run may pass `wanted`.

import { readVarint, stop, stoppedAt, unzigzag } from './cursor';

const SHORTEST_REPEAT = 3;

/** May write up to 31 bytes too many. */
export function fillSequence<T>(first: i64, step: i64, count: i32, out: usize): void {
  const lanes = <i64>(16 / sizeof<T>());
  const steps = sizeof<T>() === 4 ? i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(<i32>step)) : i64x2(0, step);
  const stride = v128.splat<T>(<T>(step * lanes));
  const doubleStride = v128.add<T>(stride, stride);
  let values = v128.add<T>(v128.splat<T>(<T>first), steps);
  const end = out + count * sizeof<T>();
  do {
    v128.store(out, values);
    v128.store(out, v128.add<T>(values, stride), 16);
    values = v128.add<T>(values, doubleStride);
    out += 32;
  } while (out < end);
}

export function decodeByteRuns(from: usize, end: usize, wanted: i32, out: usize): i32 {
  let count = 0;
  while (count < wanted && from < end) {
    const header = <i32>load<i8>(from);
    const length = header < 0 ? -header : header + SHORTEST_REPEAT;
    const next = header < 0 ? from + 1 + length : from + 2;
    if (next > end) break;
    if (header < 0) for (let i = 0; i < length; i += 16) v128.store(out + count + i, v128.load(from + i, 1));
    else for (let i = 0; i < length; i += 16) v128.store(out + count + i, v128.load8_splat(from, 1));
    count += length;
    from = next;
  }
  return stop(from, count);
}

export function decodeRunsV1<T>(from: usize, end: usize, wanted: i32, signed: i32, out: usize): i32 {
  let count = 0;
  while (count < wanted && from < end) {
    const header = <i32>load<i8>(from);
    const length = header < 0 ? -header : header + SHORTEST_REPEAT;
    let next = from + 1;
    if (header >= 0) {
      fillSequence<T>(unzigzag(readVarint(from + 2), signed), <i64>load<i8>(from, 1), length, out);
      next = stoppedAt();
    }
    for (let i = 0; i < -header && next <= end; i++) {
      store<T>(out + i * sizeof<T>(), <T>unzigzag(inline.always(readVarint(next)), signed));
      next = stoppedAt();
    }
    if (next > end) break;
    count += length;
    out += length * sizeof<T>();
    from = next;
  }
  return stop(from, count);
}
