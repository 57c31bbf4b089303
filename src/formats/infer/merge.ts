// Columns that hold the rows of several files.

import { formatType } from '../batch/type-text.ts';
import { type DataType, type Field, findField, type Schema, STRING } from '../batch/types.ts';

/** In each list a kind holds the values of those before it. */
const WIDENINGS = [
  ['bigint', 'double', 'decimal'],
  ['date', 'timestamp'],
];

function widerFields(first: readonly Field[], second: readonly Field[]): Field[] {
  const widened = first.map((field) => {
    const other = second[findField(second, field.name)];
    return other ? { ...field, type: widerType(field.type, other.type) } : field;
  });
  return [...widened, ...second.filter(({ name }) => findField(first, name) < 0)];
}

function widerType(a: DataType, b: DataType): DataType {
  if (a.kind === 'struct' && b.kind === 'struct') return { ...a, fields: widerFields(a.fields, b.fields) };
  if (a.kind === 'array' && b.kind === 'array') return { ...a, element: widerType(a.element, b.element) };
  if (a.kind === 'map' && b.kind === 'map') return { ...a, value: widerType(a.value, b.value) };
  if (a.kind === 'decimal' && b.kind === 'decimal') return a.scale > b.scale ? a : b;
  if (a.kind === b.kind) return formatType(a) === formatType(b) ? a : STRING;
  const kinds = WIDENINGS.find((list) => list.includes(a.kind) && list.includes(b.kind));
  if (!kinds) return STRING;
  return kinds.indexOf(a.kind) > kinds.indexOf(b.kind) ? a : b;
}

/** The columns of all of several files, whose types were inferred one by one. */
export function widestSchema(schemas: readonly Schema[]): Schema {
  return { fields: schemas.map(({ fields }) => fields).reduce(widerFields, []) };
}
