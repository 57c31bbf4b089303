// Functions that rearrange one array at a time.

import { compareScalars, type Scalar } from '../../batch/scalar.ts';
import { type ArrayType, type DataType, findField, INT, STRING, type StructType } from '../../batch/types.ts';
import { SkepError } from '../../errors.ts';
import { commonType } from '../coerce.ts';
import {
  type Body,
  type EagerFunction,
  type Family,
  type SignatureRule,
  STRINGS,
  takes,
  takesMany,
} from '../function.ts';
import { onScalars, rowWise } from '../row-wise.ts';

type Item = Scalar | null;
type Items = readonly Item[];

/** A value that a Map or Set takes to be the same for equal scalars of one type. */
export function identityOf(item: Item): unknown {
  if (item instanceof Uint8Array) return Buffer.from(item).toString('latin1');
  if (!Array.isArray(item)) return item;
  return JSON.stringify(item.map((inner) => (inner === null ? null : String(identityOf(inner)))));
}

function distinct(items: Items): Items {
  return [...new Map(items.map((item) => [identityOf(item), item])).values()];
}

function keepingMembers(items: Items, others: Items, isKept: boolean): Items {
  const members = new Set(others.map(identityOf));
  return items.filter((item) => members.has(identityOf(item)) === isKept);
}

function sortedValues(items: Items): Items {
  return items.filter((item) => item !== null).sort(compareScalars);
}

/** The rule for an array and then `more`. Without `result`, it gives the same kind of array. */
function ofArray(more: (array: ArrayType) => DataType[], result?: (array: ArrayType) => DataType): SignatureRule {
  return (args) => {
    const array = args[0]?.type;
    return array?.kind === 'array' ? takes([array, ...more(array)], result?.(array) ?? array)(args) : undefined;
  };
}

/** The rule for an array and one more element, which are widened to one type. */
function withElement(result?: DataType): SignatureRule {
  return (args) => {
    const given = args[0]?.type;
    const element =
      given?.kind === 'array' && args.length === 2 ? commonType([given.element, args[1].type]) : undefined;
    return (
      element && { parameters: [{ kind: 'array', element }, element], result: result ?? { kind: 'array', element } }
    );
  };
}

function setOperation(help: string, combine: (a: Items, b: Items) => Items): EagerFunction {
  return {
    help,
    signature: (args) => {
      const type = commonType(args.map((arg) => arg.type));
      return type?.kind === 'array' ? takes([type, type], type)(args) : undefined;
    },
    body: onScalars((a: Items, b: Items) => distinct(combine(a, b))),
  };
}

function rearranging(help: string, rearrange: (items: Items) => Items): EagerFunction {
  return { help, signature: ofArray(() => []), body: onScalars(rearrange) };
}

function extreme(help: string, place: number): EagerFunction {
  return {
    help,
    signature: ofArray(
      () => [],
      ({ element }) => element,
    ),
    body: onScalars((items: Items) => sortedValues(items).at(place)),
  };
}

const sortByFields: Body = (args, call) => {
  const { fields } = (call.type as ArrayType).element as StructType;
  const placeOf = (name: string): number => {
    const place = findField(fields, name);
    if (place < 0) throw new SkepError('INVALID_VALUE', `sort_array_by finds no field '${name}'`);
    return place;
  };
  return rowWise((structs: (Items | null)[], ...names: string[]) => {
    const direction = /^(asc|desc)$/i.test(names[names.length - 1]) ? names.pop()?.toLowerCase() : 'asc';
    const places = names.map(placeOf);
    const keyOf = (struct: Items | null): Item => struct && places.map((place) => struct[place]);
    return structs.toSorted((a, b) => compareScalars(keyOf(a), keyOf(b)) * (direction === 'desc' ? -1 : 1));
  })(args, call);
};

function joinItems(items: (Uint8Array | null)[], separator: string, forNull?: string): string {
  return items.flatMap((item) => (item ? Buffer.from(item).toString() : (forNull ?? []))).join(separator);
}

export const arrays: Family = {
  sort_array: rearranging('sort_array(array) - the elements in order, with NULL first', (items) =>
    items.toSorted(compareScalars),
  ),
  sort_array_by: {
    help: "sort_array_by(array, 'field', ...[, 'ASC'|'DESC']) - an array of structs in the order of those fields",
    signature: (args) => {
      const array = args[0]?.type;
      return array?.kind === 'array' && array.element.kind === 'struct'
        ? takesMany([array], STRING, array)(args)
        : undefined;
    },
    body: sortByFields,
  },
  array_distinct: rearranging('array_distinct(array) - the elements without repeats', distinct),
  array_compact: rearranging('array_compact(array) - the elements that are not NULL', (items) =>
    items.filter((item) => item !== null),
  ),
  array_min: extreme('array_min(array) - the smallest element that is not NULL', 0),
  array_max: extreme('array_max(array) - the largest element that is not NULL', -1),
  array_union: setOperation('array_union(a, b) - the distinct elements of either', (a, b) => [...a, ...b]),
  array_intersect: setOperation('array_intersect(a, b) - the distinct elements of both', (a, b) =>
    keepingMembers(a, b, true),
  ),
  array_except: setOperation('array_except(a, b) - the distinct elements of a that b lacks', (a, b) =>
    keepingMembers(a, b, false),
  ),
  array_slice: {
    help: 'array_slice(array, start, length) - the elements from start on, counted from 0',
    signature: ofArray(() => [INT, INT]),
    body: onScalars((items: Items, start: number, length: number) =>
      start < 0 || length < 0 ? [] : items.slice(start, start + length),
    ),
  },
  array_append: {
    help: 'array_append(array, x) - the array with x at its end',
    signature: withElement(),
    seesNulls: true,
    body: onScalars((items: Items | null, item: Item) => items && [...items, item]),
  },
  array_remove: {
    help: 'array_remove(array, x) - the elements that are not x',
    signature: withElement(),
    body: onScalars((items: Items, item: Item) => keepingMembers(items, [item], false)),
  },
  array_position: {
    help: 'array_position(array, x) - the place of the first x, from 1, or 0',
    signature: withElement(INT),
    body: onScalars((items: Items, sought: Item) => items.findIndex((item) => compareScalars(item, sought) === 0) + 1),
  },
  array_join: {
    help: 'array_join(array, separator[, for_null]) - the elements as one text, skipping NULL unless given text for it',
    signature: takes([STRINGS, STRING, STRING], STRING, 2),
    body: rowWise(joinItems),
  },
};
