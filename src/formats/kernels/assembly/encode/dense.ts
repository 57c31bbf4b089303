// Laying the values that are not null end to end.

function keepValid<T>(values: usize, validity: usize, length: i32): i32 {
  let target = values;
  for (let first = 0; first < length; first += 64) {
    let word = load<u64>(validity + (first >>> 3));
    if (length - first < 64) word &= ((<u64>1) << (length - first)) - 1;
    const source = values + <usize>first * sizeof<T>();
    for (; word !== 0; word &= word - 1) {
      store<T>(target, load<T>(source + <usize>ctz(word) * sizeof<T>()));
      target += sizeof<T>();
    }
  }
  return <i32>((target - values) / sizeof<T>());
}

/** Moves the values whose bit is set to the front, and counts them. */
export function dropNulls(values: usize, width: i32, validity: usize, length: i32): i32 {
  if (width === 1) return keepValid<u8>(values, validity, length);
  if (width === 2) return keepValid<u16>(values, validity, length);
  if (width === 4) return keepValid<u32>(values, validity, length);
  if (width === 8) return keepValid<u64>(values, validity, length);
  return keepValid<v128>(values, validity, length);
}

export function shiftOffsets(offsets: usize, count: i32, shift: i32): void {
  const shifts = i32x4.splat(shift);
  for (let at = offsets, end = offsets + ((<usize>count) << 2); at < end; at += 16) {
    v128.store(at, i32x4.add(v128.load(at), shifts));
  }
}
