// Definition and repetition levels, 32 bits each, built from the top column down.
// An entry stands for a row of the current column if its definition level reaches that of the nearest list's items.

import { getBit } from '../shared/bitmap';
import { offsetAt } from '../shared/byte-strings';

/** Raises the level of each row that is not null. `validity` is 0 if none is. */
export function addValidity(definitions: usize, count: i32, listDefinition: i32, validity: usize, target: usize): void {
  let row = 0;
  for (let at: usize = 0; at < (<usize>count) << 2; at += 4) {
    const definition = load<i32>(definitions + at);
    const isRow = i32(definition >= listDefinition);
    store<i32>(target + at, definition + (isRow & (validity === 0 ? 1 : i32(getBit(validity, row)))));
    row += isRow;
  }
}

/** Replaces the entry of each list that has items with one for each item. Gives the new number of entries. */
export function addItems(
  definitions: usize,
  repetitions: usize,
  count: i32,
  listDefinition: i32,
  offsets: usize,
  itemRepetition: i32,
  newDefinitions: usize,
  newRepetitions: usize,
): i32 {
  const laterItems = i32x4.splat(itemRepetition);
  let row = 0;
  let to: usize = 0;
  for (let at: usize = 0; at < (<usize>count) << 2; at += 4) {
    const definition = load<i32>(definitions + at);
    const nextRow = row + i32(definition >= listDefinition);
    const items = offsetAt(offsets, nextRow) - offsetAt(offsets, row);
    const raised = i32x4.splat(definition + i32(items > 0));
    const end = to + ((<usize>max(items, 1)) << 2);
    // Four at a time, so that short lists take no branch.
    for (let item = to; item < end; item += 16) {
      v128.store(newDefinitions + item, raised);
      v128.store(newRepetitions + item, laterItems);
    }
    store<i32>(newRepetitions + to, load<i32>(repetitions + at));
    row = nextRow;
    to = end;
  }
  return <i32>(to >> 2);
}
