// A type for numbers given as text, under which no digit is lost.

import { BIGINT, type DataType, DOUBLE, isNumeric, MAX_PRECISION } from '../batch/types.ts';
import { textKernels } from '../kernels/text.ts';
import type { Failures } from '../serde/span-columns.ts';
import type { Spans } from '../values/spans.ts';

/** No plus sign and no leading zero, since those mark a code rather than a quantity. */
const NUMBER = /^-?(?:(?=\.?\d)(0|[1-9]\d*)?(?:\.(\d*))?([eE][-+]?\d+)?|Infinity|NaN)$/;
/** A double keeps any this many digits, and its own text has up to two more. */
const DOUBLE_DIGITS = 15;

function fitsBigint(text: string): boolean {
  return text.length < 19 || (text.length <= 20 && BigInt.asIntN(64, BigInt(text)) === BigInt(text));
}

function fitsDouble([text, whole = '', fraction]: RegExpExecArray): boolean {
  if (fraction === undefined) return whole.length <= DOUBLE_DIGITS;
  return (
    text.length <= DOUBLE_DIGITS || (whole + fraction.slice(0, 400)).replace(/^0+|0+$/g, '').length <= DOUBLE_DIGITS + 2
  );
}

/** Undefined if some text is no number, or only text would keep it. */
export function numberType(texts: readonly string[]): DataType | undefined {
  if (texts.every((text) => /^-?(0|[1-9]\d*)$/.test(text))) return texts.every(fitsBigint) ? BIGINT : undefined;
  if (!texts.every((text) => NUMBER.test(text))) return undefined;
  const numbers = texts.map((text) => NUMBER.exec(text) as RegExpExecArray);
  if (numbers.every(fitsDouble)) return DOUBLE;
  const scale = numbers.reduce((most, [, , fraction = '']) => Math.max(most, fraction.length), 0);
  const fits = numbers.every(([text, whole = '']) => !/[a-z]/i.test(text) && whole.length + scale <= MAX_PRECISION);
  return fits ? { kind: 'decimal', precision: MAX_PRECISION, scale } : undefined;
}

/** Finds later text that an inferred type would parse, but not keep, such as 007 or a longer fraction. */
export function findLostDigits({ address, stride, count }: Spans, type: DataType): Failures {
  const scale = type.kind === 'decimal' ? type.scale : type.kind === 'double' ? -1 : 0;
  const firstFailure = isNumeric(type) ? textKernels().findLostDigits(address, stride, count, scale) : -1;
  return { failures: Number(firstFailure >= 0), firstFailure };
}
