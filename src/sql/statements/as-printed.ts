// What Hive's command does to rows as it prints them. Other readers of a result get the values themselves.

import type { Batch } from '../../formats/batch/batch.ts';
import { INT, isNested, STRING } from '../../formats/batch/types.ts';
import { call, column, field, literal } from '../../formats/expression/build.ts';
import { evaluateAll } from '../../formats/expression/evaluate.ts';
import type { Expression } from '../../formats/expression/expression.ts';

const FIELD_WIDTH = 20;

export type Printing = (batch: Batch) => Batch;

function eachColumn(change: (value: Expression) => Expression): Printing {
  return (batch) => {
    const values = batch.schema.fields.map(({ name, type }) => change(column(name, type)));
    return batch.withColumns(batch.schema, evaluateAll(values, batch));
  };
}

/** Hive pads the fields of a description. */
export const padded: Printing = eachColumn((value) => {
  const text = call('coalesce', [value, literal(STRING, new Uint8Array())]);
  const width = call('greatest', [call('length', [text]), literal(INT, FIELD_WIDTH)]);
  return call('rpad', [text, width, literal(STRING, new TextEncoder().encode(' '))]);
});

/** The condition that a value is NULL, or holds one member and nothing else, of which the same is true. */
function isLoneNull(value: Expression): Expression {
  const { type } = value;
  if (type.kind === 'struct' && type.fields.length === 1) return isLoneNull(field(value, type.fields[0].name));
  const isNull = call('isnull', [value]);
  if (type.kind !== 'array') return isNull;
  const isSingle = call('=', [call('size', [value]), literal(INT, 1)]);
  return call('or', [isNull, call('and', [isSingle, isLoneNull(call('index', [value, literal(INT, 0)]))])]);
}

/** The result of a job passes through a text file, where `[null]` is written just as NULL is. */
export const throughTextFile: Printing = eachColumn((value) =>
  isNested(value.type) ? call('if', [isLoneNull(value), literal(value.type, null), value]) : value,
);
