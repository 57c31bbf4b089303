import type { Arena, ArrayConstructorOf } from './arena.ts';
import { asBytes, type BytesColumn, type Column } from './column.ts';

export function arrayTypeOf(view: ArrayBufferView): ArrayConstructorOf<ArrayBufferView> {
  return view instanceof Uint8Array ? Uint8Array : (view.constructor as ArrayConstructorOf<ArrayBufferView>);
}

export function copyArray<T extends ArrayBufferView>(view: T, arena: Arena): T {
  const type = arrayTypeOf(view);
  const copy = arena.array(type, view.byteLength / type.BYTES_PER_ELEMENT);
  asBytes(copy).set(asBytes(view));
  return copy as T;
}

/** Rebuilds a column with each of its arrays, and each dictionary, replaced. */
export function mapArrays(
  column: Column,
  array: <T extends ArrayBufferView>(view: T) => T,
  dictionary: (entries: BytesColumn) => unknown,
): Column {
  const validity = column.validity && array(column.validity);
  const child = (inner: Column): Column => mapArrays(inner, array, dictionary);
  switch (column.layout) {
    case 'fixed':
      return { ...column, validity, values: array(column.values) };
    case 'bytes':
      return { ...column, validity, offsets: array(column.offsets), data: array(column.data) };
    case 'dictionary':
      return {
        ...column,
        validity,
        codes: array(column.codes),
        dictionary: dictionary(column.dictionary) as BytesColumn,
      };
    case 'list':
      return { ...column, validity, offsets: array(column.offsets), items: child(column.items) };
    case 'struct':
      return { ...column, validity, children: column.children.map(child) };
    case 'union':
      return { ...column, validity, tags: array(column.tags), children: column.children.map(child) };
  }
}

/** A copy in `arena` that shares only dictionaries. */
export function copyColumn(column: Column, arena: Arena): Column {
  return mapArrays(
    column,
    (view) => copyArray(view, arena),
    (dictionary) => dictionary,
  );
}
