// Hive's rule for a map read from text: an entry with a null key is skipped, and the first of equal keys wins.

import type { Arena } from '../batch/arena.ts';
import { isValid } from '../batch/bitmap.ts';
import { asBuffer, type BytesColumn, type ListColumn, listColumn, type StructColumn } from '../batch/column.ts';
import { takeColumn } from '../batch/take.ts';
import { printValues } from '../values/print.ts';

/** Up to this many entries, comparing every pair is quicker than a set. */
const FEW_ENTRIES = 12;

function isRepeated({ offsets, data, validity }: BytesColumn, first: number, entry: number): boolean {
  const length = offsets[entry + 1] - offsets[entry];
  for (let other = first; other < entry; other++) {
    if (offsets[other + 1] - offsets[other] !== length || !isValid(validity, other)) continue;
    let same = 0;
    while (same < length && data[offsets[other] + same] === data[offsets[entry] + same]) same++;
    if (same === length) return true;
  }
  return false;
}

function addsKey(seen: Set<string>, { offsets, data }: BytesColumn, entry: number): boolean {
  const { size } = seen;
  return seen.add(asBuffer(data).toString('latin1', offsets[entry], offsets[entry + 1])).size > size;
}

/** The map less its null and repeated keys. A map that has none is returned as it is. */
export function withDistinctKeys(map: ListColumn, arena: Arena): ListColumn {
  const { length, offsets, items } = map;
  const keys = printValues((items as StructColumn).children[0], arena);
  const kept = arena.int32(items.length);
  const keptOffsets = arena.int32(length + 1);
  let count = 0;
  keptOffsets[0] = 0;
  for (let row = 0; row < length; row++) {
    const first = offsets[row];
    const seen = offsets[row + 1] - first > FEW_ENTRIES ? new Set<string>() : undefined;
    for (let entry = first; entry < offsets[row + 1]; entry++) {
      if (!isValid(keys.validity, entry)) continue;
      if (seen ? addsKey(seen, keys, entry) : !isRepeated(keys, first, entry)) kept[count++] = entry;
    }
    keptOffsets[row + 1] = count;
  }
  if (count === items.length) return map;
  return listColumn(map.type, keptOffsets, takeColumn(items, kept.subarray(0, count), arena), map.validity);
}
