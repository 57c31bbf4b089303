// Functions that choose among their arguments.

import { type Column, fixedColumn } from '../../batch/column.ts';
import { concatColumns } from '../../batch/concat.ts';
import { nullColumn } from '../../batch/scalar.ts';
import { takeColumn } from '../../batch/take.ts';
import { BOOLEAN, type DataType, STRING, VOID } from '../../batch/types.ts';
import { SkepError } from '../../errors.ts';
import { commonComparisonType, commonType, convertsImplicitly } from '../coerce.ts';
import { allRows, flagsOf, stepOf, withNulls } from '../columns.ts';
import { compareColumns, GREATER, LESS } from '../compare.ts';
import type { Expression } from '../expression.ts';
import { type Call, type EagerFunction, type Family, type Scope, type Signature, takes } from '../function.ts';
import { rowWise } from '../row-wise.ts';

/** Gathers a column from pieces, each of which supplies some of the rows. The rest are NULL. */
class Patchwork {
  readonly #scope: Scope;
  readonly #pieces: Column[];
  /** For each row, its place in the pieces laid end to end. */
  readonly #places: Int32Array;
  #nextPlace = 1;

  constructor(type: DataType, scope: Scope) {
    this.#scope = scope;
    this.#pieces = [nullColumn(type, 1, scope.arena)];
    this.#places = scope.arena.int32(scope.length).fill(0);
  }

  /** `values` has a value for each of `rows`, or is a constant. It replaces what they had. */
  add(rows: Int32Array, values: Column): void {
    const step = stepOf(values);
    for (let index = 0; index < rows.length; index++) this.#places[rows[index]] = this.#nextPlace + index * step;
    this.#pieces.push(values);
    this.#nextPlace += values.length;
  }

  finish(): Column {
    const { arena } = this.#scope;
    return takeColumn(concatColumns(this.#pieces, arena), this.#places, arena);
  }
}

function evaluateAt(expression: Expression, rows: Int32Array, scope: Scope): Column {
  return (rows.length === scope.length ? scope : scope.subset(rows)).evaluate(expression);
}

/** The rows whose flag is 1, and the others. */
function partition(rows: Int32Array, flags: Uint8Array, { arena }: Scope): [Int32Array, Int32Array] {
  const [chosen, others] = [arena.int32(rows.length), arena.int32(rows.length)];
  const step = stepOf(flags);
  let count = 0;
  for (let index = 0; index < rows.length; index++) {
    chosen[count] = rows[index];
    others[index - count] = rows[index];
    count += flags[index * step];
  }
  return [chosen.subarray(0, count), others.subarray(0, rows.length - count)];
}

function caseSignature(args: readonly Expression[]): Signature | undefined {
  const isCondition = (index: number): boolean => index % 2 === 0 && index < args.length - 1;
  const result = commonType(args.filter((_, index) => !isCondition(index)).map(({ type }) => type));
  if (args.length < 2 || !result) return undefined;
  if (args.some(({ type }, index) => isCondition(index) && !convertsImplicitly(type, BOOLEAN))) return undefined;
  return { parameters: args.map((_, index) => (isCondition(index) ? BOOLEAN : result)), result };
}

function runCase(args: readonly Expression[], scope: Scope, type: DataType): Column {
  const result = new Patchwork(type, scope);
  let rest = allRows(scope.length, scope.arena);
  for (let index = 0; index + 1 < args.length; index += 2) {
    const [chosen, others] = partition(rest, flagsOf(evaluateAt(args[index], rest, scope), 0, scope.arena), scope);
    result.add(chosen, evaluateAt(args[index + 1], chosen, scope));
    rest = others;
  }
  if (args.length % 2 === 1) result.add(rest, evaluateAt(args[args.length - 1], rest, scope));
  return result.finish();
}

function runCoalesce(args: readonly Expression[], scope: Scope, type: DataType): Column {
  const first = scope.evaluate(args[0]);
  if (first.validity === null) return first;
  const result = new Patchwork(type, scope);
  let rest = allRows(scope.length, scope.arena);
  for (const arg of args) {
    const values = evaluateAt(arg, rest, scope);
    result.add(rest, values);
    const present = fixedColumn(BOOLEAN, scope.arena.bytes(values.length).fill(1), values.validity);
    [, rest] = partition(rest, flagsOf(present, 0, scope.arena), scope);
  }
  return result.finish();
}

function allAs(type: DataType | undefined, args: readonly Expression[]): Signature | undefined {
  return type && args.length > 0 ? { parameters: args.map(() => type), result: type } : undefined;
}

/** For each row, `next` if it lies in that order to `best`, else `best`. */
function better(best: Column, next: Column, order: number, { length, arena }: Call): Column {
  const wins = compareColumns(next, best, order, length, arena);
  const places = arena.int32(length);
  for (let row = 0; row < length; row++)
    places[row] = wins[row] ? best.length + row * stepOf(next) : row * stepOf(best);
  return takeColumn(concatColumns([best, next], arena), places, arena);
}

function extreme(help: string, order: number): EagerFunction {
  return {
    help,
    signature: (args) => allAs(commonComparisonType(args.map(({ type }) => type)), args),
    body: (args, call) =>
      withNulls(
        args.reduce((best, next) => better(best, next, order, call)),
        call.validity,
        call.arena,
      ),
  };
}

export const conditional: Family = {
  'case when': {
    help: 'CASE WHEN a THEN x [WHEN b THEN y ...] [ELSE z] END - the value after the first true condition',
    signature: caseSignature,
    lazyBody: runCase,
  },
  if: {
    help: 'if(condition, x, y) - x where the condition is true, else y',
    signature: (args) => (args.length === 3 ? caseSignature(args) : undefined),
    lazyBody: runCase,
  },
  'coalesce nvl ifnull': {
    help: 'coalesce(a, b, ...) - the first value that is not NULL',
    signature: (args) => allAs(commonType(args.map(({ type }) => type)), args),
    lazyBody: runCoalesce,
  },
  nullif: {
    help: 'nullif(a, b) - NULL if a is equal to b, else a',
    expand: (args, call) =>
      args.length === 2 ? call('case', [call('isnottrue', [call('=', args)]), args[0]]) : undefined,
  },
  greatest: extreme('greatest(a, b, ...) - the largest value, or NULL if any is NULL', GREATER),
  least: extreme('least(a, b, ...) - the smallest value, or NULL if any is NULL', LESS),
  assert_true: {
    help: 'assert_true(condition[, message]) - NULL, or an error where the condition is not true',
    signature: takes([BOOLEAN, STRING], VOID, 1),
    seesNulls: true,
    body: rowWise((condition: boolean | null, message?: string) => {
      if (condition) return null;
      throw new SkepError('INVALID_VALUE', message ?? 'assert_true: the assertion failed');
    }),
  },
};
