// Comparing two columns in the order of `compareScalars`, and choosing the types to do it in.

import { Arena } from '../batch/arena.ts';
import { byteWidth, type Column, type FixedColumn } from '../batch/column.ts';
import { columnFromScalars, compareScalars, type Scalar, scalarAt } from '../batch/scalar.ts';
import { sameType } from '../batch/type-text.ts';
import { type DataType, isBytes, isFloating, isNumeric, isText } from '../batch/types.ts';
import { expressionKernels } from '../kernels/expression.ts';
import { copyOut, type Scratch, withScratch } from '../kernels/scratch.ts';
import { castColumn } from './cast.ts';
import { asDecimal, commonComparisonType, comparisonType, isTemporal } from './coerce.ts';
import { bytesOf, stepOf } from './columns.ts';
import { powerOfTen } from './decimal.ts';
import { unlessItFails } from './dictionary.ts';
import type { Expression } from './expression.ts';

export const LESS = 1;
export const EQUAL = 2;
export const GREATER = 4;

export const ACCEPTED_ORDERS: Readonly<Record<string, number>> = {
  '=': EQUAL,
  '<>': LESS | GREATER,
  '<': LESS,
  '<=': LESS | EQUAL,
  '>': GREATER,
  '>=': GREATER | EQUAL,
};

/** Distinct decimals of this many digits stay distinct in the floating type. */
const EXACT_DIGITS: Readonly<Record<string, number>> = { float: 6, double: 15 };

type Literal = Expression & { kind: 'literal' };

function through(value: Scalar, ...types: DataType[]): Scalar | null {
  const arena = new Arena();
  const cast = (column: Column, type: DataType): Column => castColumn(column, type, arena, 'lenient');
  const result = unlessItFails(() => types.slice(1).reduce(cast, columnFromScalars(types[0], [value], arena)));
  return result ? scalarAt(result, 0) : null;
}

/** Whether comparing with the literal gives the same in `type` as in the wider type that Hive would choose. */
function narrowsTo(type: DataType, { type: own, value }: Literal): boolean {
  if (value === null || sameType(own, type)) return true;
  const common = comparisonType(type, own);
  if (!common || !(isNumeric(type) || isTemporal(type))) return false;
  if (sameType(common, type)) return true;
  // Hive reads a text constant as the column's own type, which keeps a long key exact.
  if (isText(own) && isFloating(type)) return true;
  const narrowed = through(value, own, type, common);
  if (narrowed === null || compareScalars(narrowed, through(value, own, common)) !== 0) return false;
  if (isText(own) || isFloating(type) || !isFloating(common)) return true;
  const { precision, scale } = asDecimal(type);
  const digits = EXACT_DIGITS[common.kind];
  return precision <= digits || Math.abs(narrowed as number) < 10 ** (digits - scale);
}

/** Text of any kind compares by its bytes, but Hive reads a constant beside a CHAR as one, without trailing spaces. */
function textTypes(args: readonly Expression[]): DataType[] {
  const isChar =
    args.some(({ type }) => type.kind === 'char') &&
    args.every(({ kind, type }) => kind === 'literal' || type.kind === 'char');
  return args.map((arg) => {
    if (!isChar || arg.kind !== 'literal' || arg.value === null) return arg.type;
    return { kind: 'char', length: Math.max((arg.value as Uint8Array).length, 1) };
  });
}

/** The types that operands are compared in. One that is compared only with constants stays uncast if it can. */
export function comparedTypes(args: readonly Expression[]): DataType[] | undefined {
  if (args.every(({ type }) => isText(type))) return textTypes(args);
  const [subject, ...moreSubjects] = args.filter(({ kind }) => kind !== 'literal');
  if (subject && moreSubjects.length === 0 && subject.type.kind !== 'void') {
    if (args.every((arg) => arg.kind !== 'literal' || narrowsTo(subject.type, arg)))
      return args.map(() => subject.type);
  }
  const common = commonComparisonType(args.map(({ type }) => type));
  if (common?.kind === 'decimal' && args.some(({ type }) => asDecimal(type).scale > common.scale)) {
    return args.map(({ type }) => asDecimal(type));
  }
  return common && args.map(() => common);
}

function compareInKernel(a: Column, b: Column, accepted: number, flags: Uint8Array, arena: Arena): void {
  const kernels = expressionKernels();
  const fixed = (scratch: Scratch, column: Column): [number, number] => [
    scratch.copyIn((column as FixedColumn).values),
    stepOf(column),
  ];
  const bytes = (scratch: Scratch, column: Column): [number, number, number] => {
    const { offsets, data } = bytesOf(column, arena);
    return [scratch.copyIn(offsets), scratch.copyIn(data), stepOf(column)];
  };
  withScratch((scratch) => {
    const out = scratch.allocate(flags.length);
    if (isBytes(a.type)) {
      kernels.compareBytes(...bytes(scratch, a), ...bytes(scratch, b), accepted, out, flags.length);
    } else {
      kernels.compareFixed(
        byteWidth(a.type),
        isFloating(a.type),
        ...fixed(scratch, a),
        ...fixed(scratch, b),
        accepted,
        out,
        flags.length,
      );
    }
    copyOut(out, flags);
  });
}

function orderAt(a: Column, b: Column, row: number): number {
  const [x, y] = [a, b].map((column, side) => {
    const value = scalarAt(column, row * stepOf(column));
    return typeof value === 'bigint' ? value * powerOfTen(asDecimal((side ? a : b).type).scale) : value;
  });
  return Math.sign(compareScalars(x, y));
}

/** A flag for each row: whether the order of its two values is among `accepted`. It is arbitrary under a null. */
export function compareColumns(a: Column, b: Column, accepted: number, length: number, arena: Arena): Uint8Array {
  const flags = arena.bytes(length);
  if (isBytes(a.type) || (a.layout === 'fixed' && sameType(a.type, b.type)))
    compareInKernel(a, b, accepted, flags, arena);
  else for (let row = 0; row < length; row++) flags[row] = (accepted >> (orderAt(a, b, row) + 1)) & 1;
  return flags;
}
