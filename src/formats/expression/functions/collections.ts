// Looking into arrays and maps, a column at a time.

import { isValid } from '../../batch/bitmap.ts';
import { type Column, fixedColumn, type ListColumn, type StructColumn } from '../../batch/column.ts';
import { takeColumn } from '../../batch/take.ts';
import { BOOLEAN, type DataType, INT, isBytes } from '../../batch/types.ts';
import { castColumn } from '../cast.ts';
import { comparisonType } from '../coerce.ts';
import { broadcast, numbersOf, stepOf, takeOrNull } from '../columns.ts';
import { compareColumns, EQUAL } from '../compare.ts';
import type { Expression } from '../expression.ts';
import { type Call, type EagerFunction, type Family, type Signature, takes, takesAny } from '../function.ts';

/** The keys of a map, or the elements of an array. */
function searchedItems({ type, items }: ListColumn): Column {
  return type.kind === 'map' ? (items as StructColumn).children[0] : items;
}

function searchSignature(args: readonly Expression[], itemType: DataType, result: DataType): Signature | undefined {
  const common = args.length === 2 ? comparisonType(itemType, args[1].type) : undefined;
  return common && { parameters: [args[0].type, common], result };
}

/** For each row, the first of its items that equals its sought value, or -1. */
function findItems(collection: Column, sought: Column, { length, arena }: Call): Int32Array {
  const list = broadcast(collection, length, arena) as ListColumn;
  const { offsets } = list;
  const stored = searchedItems(list);
  const items =
    isBytes(stored.type) && isBytes(sought.type) ? stored : castColumn(stored, sought.type, arena, 'lenient');
  const owners = arena.int32(sought.length === 1 ? 0 : items.length);
  for (let row = 0; row < length && owners.length > 0; row++) owners.fill(row, offsets[row], offsets[row + 1]);
  const wanted = sought.length === 1 ? sought : takeColumn(sought, owners, arena);
  const equal = compareColumns(items, wanted, EQUAL, items.length, arena);
  const found = arena.int32(length).fill(-1);
  for (let row = 0; row < length; row++) {
    if (!isValid(sought.validity, row * stepOf(sought))) continue;
    for (let item = offsets[row + 1] - 1; item >= offsets[row]; item--) {
      if (equal[item] && isValid(items.validity, item)) found[row] = item;
    }
  }
  return found;
}

function elementsAt(list: ListColumn, indexes: Column, { length, arena, validity }: Call): Column {
  const { offsets } = list;
  const places = numbersOf(indexes);
  const [listStep, indexStep] = [stepOf(list), stepOf(indexes)];
  const items = arena.int32(length);
  for (let row = 0; row < length; row++) {
    const place = isValid(validity, row) ? places[row * indexStep] : -1;
    const item = offsets[row * listStep] + place;
    items[row] = place >= 0 && item < offsets[row * listStep + 1] ? item : -1;
  }
  return takeOrNull(list.items, items, arena);
}

function valuesAt(map: Column, keys: Column, call: Call): Column {
  const list = broadcast(map, call.length, call.arena) as ListColumn;
  return takeOrNull((list.items as StructColumn).children[1], findItems(list, keys, call), call.arena);
}

function mapSide(help: string, side: 'key' | 'value'): EagerFunction {
  return {
    help,
    signature: takesAny(1, (type) => (type.kind === 'map' ? { kind: 'array', element: type[side] } : undefined)),
    body: ([map], { type }) => {
      const { children } = (map as ListColumn).items as StructColumn;
      return { ...(map as ListColumn), type, items: children[side === 'key' ? 0 : 1] };
    },
  };
}

export const collections: Family = {
  index: {
    help: 'a[i] - the element of an array at i, from 0, or the value of a map for the key i; NULL if there is none',
    signature: (args) => {
      const type = args[0]?.type;
      if (type?.kind === 'array') return takes([type, INT], type.element)(args);
      return type?.kind === 'map' ? searchSignature(args, type.key, type.value) : undefined;
    },
    body: ([list, index], call) =>
      list.type.kind === 'map' ? valuesAt(list, index, call) : elementsAt(list as ListColumn, index, call),
  },
  'size cardinality': {
    help: 'size(x) - the number of items in an array or map, or -1 for NULL',
    signature: takesAny(1, ({ kind }) => (kind === 'array' || kind === 'map' || kind === 'void' ? INT : undefined)),
    seesNulls: true,
    body: ([list], { length, arena }) => {
      const { offsets, validity } = list as ListColumn;
      const sizes = arena.int32(length);
      for (let row = 0; row < length; row++) sizes[row] = isValid(validity, row) ? offsets[row + 1] - offsets[row] : -1;
      return fixedColumn(INT, sizes);
    },
  },
  map_keys: mapSide('map_keys(map) - an array of the keys', 'key'),
  map_values: mapSide('map_values(map) - an array of the values', 'value'),
  array_contains: {
    help: 'array_contains(array, x) - whether an element is equal to x; false if either is NULL',
    signature: (args) =>
      args[0]?.type.kind === 'array' ? searchSignature(args, args[0].type.element, BOOLEAN) : undefined,
    seesNulls: true,
    body: ([list, sought], call) => {
      const found = findItems(list, sought, call);
      return fixedColumn(
        BOOLEAN,
        call.arena.bytes(call.length).map((_, row) => Number(found[row] >= 0)),
      );
    },
  },
};
