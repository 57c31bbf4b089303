// Options as JavaScript callers may get them wrong. One that is passed over could turn a change to some rows into a
// change to all, so nothing unknown is accepted.

import { inspect } from 'node:util';
import { SkepError } from '../../formats/errors.ts';
import { suggestion } from '../../formats/suggest.ts';

const THREADING = ['threads', 'signal'];
const DEFINITION = ['checks', 'properties', 'serdeProperties', 'comment', 'view', 'format', 'location', 'bucketing'];

const KNOWN_OPTIONS = {
  'a new table': [...DEFINITION, 'schema', 'partitionBy', 'transactional', 'external', 'ifNotExists'],
  'a change to a table': [...DEFINITION, 'columns'],
  'a scan': [...THREADING, 'columns', 'where', 'limit', 'asOf'],
  'a change feed': [...THREADING, 'from', 'to'],
  'an insert': [...THREADING, 'partition'],
  'a load': [...THREADING, 'partition', 'move', 'overwrite'],
  'an update': [...THREADING, 'where', 'set'],
  'a delete': [...THREADING, 'where'],
  'an upsert': [...THREADING, 'key'],
  'a merge': [...THREADING, 'sourceSchema', 'on', 'whenMatched', 'whenNotMatched'],
  'a clause of whenMatched': ['when', 'update', 'delete'],
  'a clause of whenNotMatched': ['when', 'insert'],
  'a compaction': [...THREADING, 'partition', 'wait', 'buckets'],
};

export function wrongArgument(wanted: string, given: unknown): SkepError {
  return new SkepError('INVALID_ARGUMENT', `${wanted}, not ${inspect(given, { depth: 0, maxStringLength: 80 })}`);
}

export function isRecord(value: unknown): value is object {
  return Object.prototype.toString.call(value) === '[object Object]';
}

export function checkOptions(call: keyof typeof KNOWN_OPTIONS, options: unknown): void {
  if (!isRecord(options)) throw wrongArgument(`${call} takes an object of options`, options);
  const known = KNOWN_OPTIONS[call];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new SkepError('INVALID_ARGUMENT', `${call} has no option '${unknown}'${suggestion(unknown, known)}`);
}

export function checkCondition(condition: unknown): void {
  const isExpression = isRecord(condition) && 'kind' in condition && 'type' in condition;
  if (condition === undefined || typeof condition === 'string' || isExpression) return;
  throw wrongArgument("a condition is text such as 'id = 7', or an expression", condition);
}
