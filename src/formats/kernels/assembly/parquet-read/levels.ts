// From definition and repetition levels, a byte each, to bitmaps and offsets.
// An entry opens a slot of a column if it starts an item of the nearest list around the column, or else a row.

let rowsFound = 0;

/** The entries that come before the start of row number `rows`, or all of them if it does not start here. */
export function entriesOfRows(repetitions: usize, count: i32, rows: i32): i32 {
  let found = 0;
  let i = 0;
  for (; i + 16 <= count; i += 16) {
    const starts = popcnt(i8x16.bitmask(i8x16.eq(v128.load(repetitions + i), i8x16.splat(0))));
    if (found + starts > rows) break;
    found += starts;
  }
  for (; i < count; i++) {
    if (load<u8>(repetitions + i) !== 0) continue;
    if (found === rows) break;
    found++;
  }
  rowsFound = found;
  return i;
}

/** The rows that start in the entries that `entriesOfRows` last gave. */
export function rowsStarted(): i32 {
  return rowsFound;
}

/** Keeps the definition level of each entry that opens a slot, and gives their number. */
export function slotLevels(
  definitions: usize,
  repetitions: usize,
  count: i32,
  listDefinition: u32,
  listRepetition: u32,
  target: usize,
): i32 {
  let to = target;
  for (let i = 0; i < count; i++) {
    const definition: u32 = load<u8>(definitions + i);
    store<u8>(to, definition);
    to += u32(definition >= listDefinition) & u32(<u32>load<u8>(repetitions + i) <= listRepetition);
  }
  return <i32>(to - target);
}

/** Sets a bit for each level that reaches `least`, and gives their number. */
export function levelsToBitmap(definitions: usize, count: i32, least: u32, bitmap: usize): i32 {
  const threshold = i8x16.splat(<i8>least);
  let valid = 0;
  for (let i = 0; i < count; i += 16) {
    const bits = i8x16.bitmask(i8x16.ge_u(v128.load(definitions + i), threshold)) & ((1 << min(count - i, 16)) - 1);
    store<u16>(bitmap + (i >> 3), bits);
    valid += popcnt(bits);
  }
  return valid;
}

/** Writes the offsets of a list whose items exist from the level `itemDefinition` on. */
export function listOffsets(
  definitions: usize,
  repetitions: usize,
  count: i32,
  listDefinition: u32,
  listRepetition: u32,
  itemDefinition: u32,
  offsets: usize,
): void {
  let to = offsets;
  let items: u32 = 0;
  for (let i = 0; i < count; i++) {
    const definition: u32 = load<u8>(definitions + i);
    const repetition: u32 = load<u8>(repetitions + i);
    store<u32>(to, items);
    to += (u32(definition >= listDefinition) & u32(repetition <= listRepetition)) << 2;
    items += u32(definition >= itemDefinition) & u32(repetition <= listRepetition + 1);
  }
  store<u32>(to, items);
}
