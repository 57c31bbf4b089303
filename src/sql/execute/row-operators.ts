// Operators that look at one batch at a time.

import { Arena } from '../../formats/batch/arena.ts';
import { Batch } from '../../formats/batch/batch.ts';
import type { Column } from '../../formats/batch/column.ts';
import { columnFromScalars, nullColumn, type Scalar, scalarAt } from '../../formats/batch/scalar.ts';
import { type DataType, findField } from '../../formats/batch/types.ts';
import { evaluate, evaluateAll, selectRows } from '../../formats/expression/evaluate.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import type { Split } from '../../formats/files/scan.ts';
import { fieldOf, type Output } from '../plan/plan.ts';
import { type Batches, type Shape, shaped, stage } from './stage.ts';

type Filtering = Shape & { readonly condition: Expression };
type Projecting = Shape & { readonly values: readonly Expression[] };
type Expanding = Shape & { readonly variants: readonly (readonly Output[])[] };
type Limiting = Shape & { readonly count: number; readonly offset: number };

export async function* filterRows(input: Batches, options: Filtering): Batches {
  for await (const batch of input) {
    const rows = selectRows(options.condition, batch);
    const all = shaped(batch, options);
    if (rows.length === batch.numRows) yield all;
    else {
      const kept = all.take(rows);
      batch.release();
      yield kept;
    }
  }
}

export async function* projectRows(input: Batches, { fields, values }: Projecting): Batches {
  const schema = { fields };
  for await (const batch of input) yield batch.withColumns(schema, evaluateAll(values, batch));
}

export async function* expandRows(input: Batches, options: Expanding): Batches {
  for await (const batch of input) {
    for (const variant of options.variants) {
      const added = new Map(variant.map(({ name, value }) => [name, evaluate(value, batch)]));
      yield shaped(batch, options, added).copy();
    }
    batch.release();
  }
}

export async function* limitRows(input: Batches, { count, offset }: Limiting): Batches {
  if (count === 0) return;
  let start = offset;
  for await (const batch of input) {
    const { numRows } = batch;
    const part = batch.slice(Math.max(start, 0), start + count);
    part.arena.adopt(batch.arena);
    yield part;
    start -= numRows;
    if (start + count <= 0) return;
  }
}

function withAllFields(column: Column, type: DataType, arena: Arena): Column {
  if (column.layout !== 'struct' || column.type.kind !== 'struct' || type.kind !== 'struct') return column;
  const read = column.type.fields;
  const children = type.fields.map((field) => {
    const child = column.children[findField(read, field.name)];
    return child ? withAllFields(child, field.type, arena) : nullColumn(field.type, column.length, arena);
  });
  return { ...column, type, children };
}

/** Gives structs of which only some fields were read their whole type again. */
export async function* widenRows(input: Batches, { fields }: Shape): Batches {
  for await (const batch of input) {
    const columns = fields.map(({ name, type }) => withAllFields(batch.column(name), type, batch.arena));
    yield batch.withColumns({ fields }, columns);
  }
}

/** Rows of expressions that read no column. */
export function constantRows({ fields }: Shape, rows: readonly (readonly Expression[])[]): Batch {
  const arena = new Arena();
  const oneRow = new Batch({ fields: [] }, [], { arena, numRows: 1 });
  const scalarOf = (value: Expression): Scalar | null =>
    value.kind === 'literal' ? value.value : scalarAt(evaluate(value, oneRow), 0);
  const columns = fields.map(({ type }, index) =>
    columnFromScalars(
      type,
      rows.map((row) => scalarOf(row[index])),
      arena,
    ),
  );
  return new Batch({ fields }, columns, { arena, numRows: rows.length });
}

export function filtered(splits: readonly Split[], { fields, condition }: Filtering): Split[] {
  return stage(splits, import.meta.url, filterRows, { fields, condition });
}

export function projected(splits: readonly Split[], outputs: readonly Output[]): Split[] {
  return stage(splits, import.meta.url, projectRows, {
    fields: outputs.map(fieldOf),
    values: outputs.map(({ value }) => value),
  });
}

export function expanded(splits: readonly Split[], { fields, variants }: Expanding): Split[] {
  return stage(splits, import.meta.url, expandRows, { fields, variants });
}

export function widened(splits: readonly Split[], { fields }: Shape): Split[] {
  return stage(splits, import.meta.url, widenRows, { fields });
}

export function limited(splits: readonly Split[], { fields, count, offset }: Limiting): Split[] {
  return stage(splits, import.meta.url, limitRows, { fields, count, offset });
}
