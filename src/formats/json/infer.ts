// The columns of JSON records.

import { BOOLEAN, type DataType, type Field, STRING } from '../batch/types.ts';
import { numberType } from '../infer/numbers.ts';
import { checkLimit } from '../limits.ts';
import { isRecord } from '../rows/infer.ts';

/** Objects with more keys than this between them hold data in their keys, and so are maps. */
const MOST_STRUCT_FIELDS = 200;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?(?:\d[\d.eE+-]*|Infinity)|NaN/gs;

type JsonObject = Record<string, unknown>;

/**
 * Parses a record, with each number as a string of `#` and its digits, and `$` before each string and key. So no digit
 * is lost, and keys keep their order.
 */
export function parseMarked(record: string): unknown {
  return JSON.parse(
    record.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? `"$${token.slice(1)}` : `"#${token}"`)),
  );
}

/** The values under each key. Keys that differ only in case are one, unless some object has two such. */
function membersOf(objects: readonly JsonObject[]): { name: string; values: unknown[] }[] {
  const entries = objects.map((object) => Object.entries(object));
  const caseMatters = entries.some((pairs) => new Set(pairs.map(([key]) => key.toLowerCase())).size < pairs.length);
  const members = new Map<string, { name: string; values: unknown[] }>();
  for (const [key, value] of entries.flat()) {
    const identity = caseMatters ? key : key.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    const member = members.get(identity) ?? { name: key.slice(1), values: [] };
    members.set(identity, member);
    member.values.push(value);
  }
  return [...members.values()];
}

function objectType(objects: readonly JsonObject[], depth: number): DataType {
  const members = membersOf(objects);
  if (members.length === 0 || members.length > MOST_STRUCT_FIELDS) {
    const values = members.flatMap((member) => member.values);
    return { kind: 'map', key: STRING, value: typeOf(values, depth + 1) };
  }
  return { kind: 'struct', fields: members.map(({ name, values }) => ({ name, type: typeOf(values, depth + 1) })) };
}

/** Values of mixed kinds are text, in which anything but a string stays as it is written. */
function typeOf(all: readonly unknown[], depth: number): DataType {
  checkLimit('nestingDepth', depth);
  const values = all.filter((value) => value !== null);
  if (values.length === 0) return STRING;
  if (values.every((value) => typeof value === 'boolean')) return BOOLEAN;
  if (values.every(Array.isArray)) return { kind: 'array', element: typeOf(values.flat(), depth + 1) };
  if (values.every(isRecord)) return objectType(values, depth);
  if (!values.every((value) => typeof value === 'string')) return STRING;
  const areNumbers =
    values.some((value) => value[0] === '#') && values.every((value) => /^#|^\$(NaN|-?Infinity)$/.test(value));
  return (areNumbers && numberType(values.map((value) => value.slice(1)))) || STRING;
}

/** `records` come from `parseMarked`. */
export function inferFields(records: readonly JsonObject[]): Field[] {
  const members = membersOf(records);
  checkLimit('columns', members.length);
  return members.map(({ name, values }) => ({ name, type: typeOf(values, 1) }));
}
