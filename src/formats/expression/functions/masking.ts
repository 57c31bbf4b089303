// Hiding text, the digits of integers and the fields of dates.

import { type Column, fixedColumn } from '../../batch/column.ts';
import { nullColumn } from '../../batch/scalar.ts';
import { type DataType, INT, isInteger, isText, STRING } from '../../batch/types.ts';
import { castColumn } from '../cast.ts';
import { checkedTime } from '../cast-time.ts';
import { toCivil, toEpochDay } from '../civil.ts';
import { type Call, type EagerFunction, type Family, type SignatureRule, takes } from '../function.ts';
import { rowWise } from '../row-wise.ts';

/** As an argument, it leaves that kind of character or field as it is. */
const UNMASKED = '-1';
const USUAL_COUNT = 4;
/** What replaces each kind of character, an integer's digits and a date's fields, in the order of the arguments. */
const USUAL_MASKS = {
  upper: 'X',
  lower: 'x',
  digit: 'n',
  other: UNMASKED,
  number: '1',
  day: '1',
  month: '0',
  year: '1900',
};
const MASK_NAMES = Object.keys(USUAL_MASKS);

type Masks = typeof USUAL_MASKS;
/** Whether to mask the character at a place, out of `length`, given the function's count. */
type Selector = (at: number, length: number, count: number) => boolean;

function maskFor(character: string, { upper, lower, digit, other }: Masks): string {
  if (/\p{Lu}/u.test(character)) return upper;
  if (/\p{Ll}/u.test(character)) return lower;
  return /\p{Nd}/u.test(character) ? digit : other;
}

function maskText(text: string, masks: Masks, isMasked: (at: number, length: number) => boolean): string {
  const masked = [...text].map((character, at, { length }) => {
    const mask = isMasked(at, length) ? maskFor(character, masks) : UNMASKED;
    return mask === UNMASKED || mask === '' ? character : [...mask][0];
  });
  return masked.join('');
}

/** The month counts from 0. */
function maskDate(epochDay: number, { day, month, year }: Masks): number {
  const own = toCivil(epochDay);
  const pick = (mask: string, kept: number, shift = 0): number => (mask === UNMASKED ? kept : Number(mask) + shift);
  return checkedTime(toEpochDay(pick(year, own.year), pick(month, own.month, 1), pick(day, own.day)));
}

function maskValues(selector: Selector, [column, ...settings]: readonly Column[], call: Call): Column {
  const { type, length, arena } = call;
  if (!isText(type) && !isInteger(type) && type.kind !== 'date') return nullColumn(type, length, arena);
  const mask = rowWise((value: string | number | bigint, count: number = USUAL_COUNT, ...given: string[]) => {
    const masks = { ...USUAL_MASKS, ...Object.fromEntries(given.map((text, index) => [MASK_NAMES[index], text])) };
    const isMasked = (at: number, total: number): boolean => selector(at, total, count);
    if (typeof value === 'string') return maskText(value, masks, isMasked);
    if (type.kind === 'date') return maskDate(Number(value), masks);
    const digit = /^\d$/.test(masks.number) ? masks.number : USUAL_MASKS.number;
    return String(value).replace(/\d+/, (digits) => maskText(digits, { ...masks, digit }, isMasked));
  });
  const masked = mask([column, ...settings], { ...call, type: type.kind === 'date' ? type : STRING });
  return castColumn(masked, type, arena, 'lenient');
}

function maskSignature(counts: readonly DataType[]): SignatureRule {
  return (args) => {
    const type = args[0]?.type ?? STRING;
    return takes([type, ...counts, ...MASK_NAMES.map(() => STRING)], type, 1)(args);
  };
}

function partialMask(help: string, selector: Selector): EagerFunction {
  return { help, signature: maskSignature([INT]), body: (args, call) => maskValues(selector, args, call) };
}

export const masking: Family = {
  mask: {
    help: 'mask(x[, upper, lower, digit, other, number, day, month, year]) - x with X, x and n for letters and digits',
    signature: maskSignature([]),
    body: ([column, ...masks], call) =>
      maskValues(() => true, [column, fixedColumn(INT, Int32Array.of(0)), ...masks], call),
  },
  mask_first_n: partialMask(
    'mask_first_n(x[, n, ...]) - x with its first n characters masked',
    (at, _, count) => at < count,
  ),
  mask_last_n: partialMask(
    'mask_last_n(x[, n, ...]) - x with its last n characters masked',
    (at, length, count) => at >= length - count,
  ),
  mask_show_first_n: partialMask(
    'mask_show_first_n(x[, n, ...]) - x masked but for its first n characters',
    (at, _, count) => at >= count,
  ),
  mask_show_last_n: partialMask(
    'mask_show_last_n(x[, n, ...]) - x masked but for its last n characters',
    (at, length, count) => at < length - count,
  ),
};
