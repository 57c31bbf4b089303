// A schema for plain JavaScript values, under which they read back as they were.

import {
  BIGINT,
  BINARY,
  BOOLEAN,
  type DataType,
  DOUBLE,
  type Field,
  INT,
  MAX_PRECISION,
  type Schema,
  STRING,
  TIMESTAMP,
} from '../batch/types.ts';
import { errorAt, SkepError } from '../errors.ts';
import { checkLimit } from '../limits.ts';

/** An object that keeps its values under keys, unlike an array, Map, Date or the like. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  return (
    Object.getPrototypeOf(value) === Object.prototype || Object.prototype.toString.call(value) === '[object Object]'
  );
}

function numberType(values: readonly (number | bigint)[]): DataType {
  if (values.every((value) => typeof value === 'number')) {
    return values.every((value) => Object.is(value | 0, value)) ? INT : DOUBLE;
  }
  const fit = values.every((value) => typeof value === 'number' || BigInt.asIntN(64, value) === value);
  return fit ? BIGINT : { kind: 'decimal', precision: MAX_PRECISION, scale: 0 };
}

function fieldsOf(records: readonly Record<string, unknown>[], depth: number): Field[] {
  const members = new Map<string, unknown[]>();
  for (const record of records) {
    for (const key in record) {
      if (!members.get(key)?.push(record[key])) members.set(key, [record[key]]);
    }
  }
  checkLimit('columns', members.size);
  return Array.from(members, ([name, values]) => {
    try {
      return { name, type: inferType(values, depth + 1) };
    } catch (error) {
      throw errorAt(`column ${name}`, error);
    }
  });
}

/** Values that are all null are taken for text. */
export function inferType(allValues: readonly unknown[], depth = 0): DataType {
  checkLimit('nestingDepth', depth);
  const values = allValues.filter((value) => value !== null && value !== undefined);
  if (values.every((value) => typeof value === 'string')) return STRING;
  if (values.every((value) => typeof value === 'number' || typeof value === 'bigint')) return numberType(values);
  if (values.every((value) => typeof value === 'boolean')) return BOOLEAN;
  if (values.every((value) => value instanceof Date)) return TIMESTAMP;
  if (values.every((value) => value instanceof Uint8Array)) return BINARY;
  if (values.every(Array.isArray)) return { kind: 'array', element: inferType(values.flat(), depth + 1) };
  if (values.every((value) => value instanceof Map)) {
    const keys = values.flatMap((map) => [...map.keys()]);
    const members = values.flatMap((map) => [...map.values()]);
    return { kind: 'map', key: inferType(keys, depth + 1), value: inferType(members, depth + 1) };
  }
  if (values.every(isRecord)) return { kind: 'struct', fields: fieldsOf(values, depth) };
  const kinds = new Set(values.map((value) => Object.prototype.toString.call(value).slice(8, -1)));
  throw new SkepError('INVALID_VALUE', `no one type holds values of ${[...kinds].join(' and ')}`);
}

export function inferSchema(rows: readonly unknown[]): Schema {
  const type = inferType(rows);
  if (type.kind === 'struct' && type.fields.length > 0) return { fields: type.fields };
  throw new SkepError('INVALID_ARGUMENT', 'a schema is inferred only from one or more objects with keys; give one');
}
