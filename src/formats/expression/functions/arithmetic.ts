import { bothValid } from '../../batch/bitmap.ts';
import { allocateValues, byteWidth, type Column, type FixedColumn, fixedColumn } from '../../batch/column.ts';
import { formatType } from '../../batch/type-text.ts';
import {
  BIGINT,
  type DataType,
  type DecimalType,
  DOUBLE,
  isFloating,
  isInteger,
  isNumeric,
  isText,
  TINYINT,
} from '../../batch/types.ts';
import { SkepError } from '../../errors.ts';
import { expressionKernels, Operation } from '../../kernels/expression.ts';
import { copyOut, withScratch } from '../../kernels/scratch.ts';
import { showValue } from '../cast.ts';
import { toDoubles } from '../cast-number.ts';
import { asDecimal, commonType, decimal } from '../coerce.ts';
import { numbersOf, stepOf, validWhere } from '../columns.ts';
import { calculateDecimals, decimalResultType } from '../decimal.ts';
import type { Expression } from '../expression.ts';
import {
  type Body,
  type Call,
  type EagerFunction,
  either,
  type Family,
  type SignatureRule,
  takes,
} from '../function.ts';
import { isInterval } from '../interval.ts';
import { calculateTimes, negateIntervals, timeSignature } from './time-arithmetic.ts';

const SYMBOLS: Readonly<Record<Operation, string>> = {
  add: '+',
  subtract: '-',
  multiply: '*',
  divide: 'DIV',
  remainder: '%',
};

/** The type in which a value takes part in arithmetic: text is read as DOUBLE. */
export function numberTypeOf(type: DataType): DataType | undefined {
  if (isText(type)) return DOUBLE;
  return type.kind === 'void' ? TINYINT : isNumeric(type) ? type : undefined;
}

/** An integer constant counts only its own digits. */
function decimalOperand(operand: Expression): DecimalType {
  if (operand.kind !== 'literal' || !isInteger(operand.type) || operand.value === null) return asDecimal(operand.type);
  return decimal(String(operand.value).replace('-', '').length, 0);
}

function numberSignature(operation: Operation): SignatureRule {
  return (args) => {
    const types = args.flatMap(({ type }) => numberTypeOf(type) ?? []);
    if (args.length !== 2 || types.length !== 2) return undefined;
    const common = commonType(types) as DataType;
    if (common.kind === 'decimal') {
      const [a, b] = args.map(decimalOperand);
      return { parameters: [a, b], result: decimalResultType(operation, a, b) };
    }
    const result = operation === 'divide' ? DOUBLE : common;
    return { parameters: [result, result], result };
  };
}

function calculateIntegers(operation: Operation, a: FixedColumn, b: FixedColumn, call: Call): Column {
  const { type, length, arena, validity } = call;
  return withScratch((scratch) => {
    const values = allocateValues(type, length, arena);
    const out = scratch.allocate(values.byteLength);
    const row = expressionKernels().calculateIntegers(
      byteWidth(type),
      Operation[operation],
      scratch.copyIn(a.values),
      stepOf(a),
      scratch.copyIn(b.values),
      stepOf(b),
      scratch.copyIn(validity),
      out,
      length,
    );
    if (row < 0) return fixedColumn(type, copyOut(out, values), validity);
    const [x, y] = [a, b].map((column) => showValue(column, row * stepOf(column)));
    throw new SkepError('INVALID_VALUE', `${x} ${SYMBOLS[operation]} ${y} overflows ${formatType(type)}`);
  });
}

function calculateFloats(operation: Operation, a: Column, b: Column, { type, length, arena, validity }: Call): Column {
  const values = allocateValues(type, length, arena) as Float64Array;
  const [x, y, i, j] = [numbersOf(a), numbersOf(b), stepOf(a), stepOf(b)];
  if (operation === 'add') for (let row = 0; row < length; row++) values[row] = x[row * i] + y[row * j];
  else if (operation === 'subtract') for (let row = 0; row < length; row++) values[row] = x[row * i] - y[row * j];
  else if (operation === 'multiply') for (let row = 0; row < length; row++) values[row] = x[row * i] * y[row * j];
  else if (operation === 'divide') for (let row = 0; row < length; row++) values[row] = x[row * i] / y[row * j];
  else for (let row = 0; row < length; row++) values[row] = x[row * i] % y[row * j];
  return fixedColumn(type, values, validity);
}

/** The call without its rows that divide by zero, which are NULL. */
function exceptZeros(divisor: FixedColumn, call: Call): Call {
  const { length, arena } = call;
  const doubles = toDoubles(divisor, arena);
  if (!doubles.includes(0)) return call;
  const step = stepOf(divisor);
  const nonZero = validWhere(length, arena, (row) => doubles[row * step] !== 0);
  return { ...call, validity: bothValid(call.validity, nonZero, length, arena) };
}

export function calculate(operation: Operation): Body {
  return (args, call) => {
    if (!isNumeric(call.type)) return calculateTimes(operation, args, call);
    const [a, b] = args as FixedColumn[];
    if (call.type.kind === 'decimal') return calculateDecimals(operation, a, b, call);
    const defined = operation === 'divide' || operation === 'remainder' ? exceptZeros(b, call) : call;
    return (isFloating(call.type) ? calculateFloats : calculateIntegers)(operation, a, b, defined);
  };
}

function operator(operation: Operation, help: string): EagerFunction {
  return { help, signature: either(numberSignature(operation), timeSignature(operation)), body: calculate(operation) };
}

/** The rule for one number, whose type the result keeps. */
const keepsNumberType: SignatureRule = (args) => {
  const result = args.length === 1 ? numberTypeOf(args[0].type) : undefined;
  return result && { parameters: [result], result };
};

const keepsIntervalType: SignatureRule = (args) =>
  args.length === 1 && isInterval(args[0].type) ? { parameters: [args[0].type], result: args[0].type } : undefined;

function negate([column]: readonly Column[], call: Call): Column {
  const { type, arena } = call;
  if (isInterval(type)) return negateIntervals([column], call);
  const zero = allocateValues(type, 1, arena);
  // Only from -0.0 does a subtraction turn 0.0 into -0.0.
  if (zero instanceof BigInt64Array) zero.fill(0n);
  else zero.fill(-0);
  return calculate('subtract')([fixedColumn(type, zero), column], call);
}

export const arithmetic: Family = {
  '+': operator('add', 'a + b - the sum of two numbers, or of a time and an interval'),
  '-': operator('subtract', 'a - b - the difference of two numbers or times, or a time less an interval'),
  '*': operator('multiply', 'a * b - the product'),
  '/': operator('divide', 'a / b - the quotient as a DOUBLE or a DECIMAL, or NULL if b is 0'),
  '% mod': operator('remainder', 'a % b - the remainder, with the sign of a, or NULL if b is 0'),
  div: {
    help: 'a DIV b - the quotient of two integers without its fraction, or NULL if b is 0',
    signature: takes([BIGINT, BIGINT], BIGINT),
    body: calculate('divide'),
  },
  negative: {
    help: 'negative(x) - x with the other sign',
    signature: either(keepsNumberType, keepsIntervalType),
    body: negate,
  },
  positive: {
    help: 'positive(x) - x',
    signature: either(keepsNumberType, keepsIntervalType),
    body: ([column]) => column,
  },
};
