import type { Scalar } from '../batch/scalar.ts';
import type { DataType, Schema } from '../batch/types.ts';

/** A typed expression over the columns of a batch. It is plain data, so it can cross threads. */
export type Expression =
  | { readonly kind: 'column'; readonly type: DataType; readonly name: string }
  | { readonly kind: 'field'; readonly type: DataType; readonly struct: Expression; readonly name: string }
  | { readonly kind: 'literal'; readonly type: DataType; readonly value: Scalar | null }
  | { readonly kind: 'call'; readonly type: DataType; readonly name: string; readonly args: readonly Expression[] };

/** Reads HiveQL text as an expression over `schema`. The SQL layer supplies it, so that lower layers load without it. */
export type ExpressionParser = (text: string, schema: Schema) => Promise<Expression>;
