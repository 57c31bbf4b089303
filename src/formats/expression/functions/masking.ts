// Hiding text, the digits of integers and the fields of dates.

import { nullColumn } from '../../batch/scalar.ts';
import { type DataType, INT, isInteger, isText, STRING } from '../../batch/types.ts';
import { castColumn } from '../cast.ts';
import { checkedTime } from '../cast-time.ts';
import { toCivil, toEpochDay } from '../civil.ts';
import { type EagerFunction, type Family, takes } from '../function.ts';
import { rowWise } from '../row-wise.ts';

/** As an argument, it leaves that kind of character or field as it is. */
const UNMASKED = '-1';
const USUAL_COUNT = 4;
const FIRST_DATE_MASK = 5;

/** What replaces capitals, small letters, digits, other characters, a number's digits, and a day, month and year. */
type Masks = readonly (string | undefined)[];
/** The range of places to mask, out of `length`. */
type Span = (length: number, count: number) => [start: number, end: number];

function within(
  characters: readonly string[],
  [start, end]: [number, number],
  mask: (character: string) => string,
): string {
  return characters.map((character, at) => (at >= start && at < end ? mask(character) : character)).join('');
}

function maskCharacter(character: string, [upper = 'X', lower = 'x', digit = 'n', other = UNMASKED]: Masks): string {
  const mask = [upper, lower, digit, other][
    [/\p{Lu}/u, /\p{Ll}/u, /\p{Nd}/u, /^/].findIndex((kind) => kind.test(character))
  ];
  return mask === UNMASKED || mask === '' ? character : [...mask][0];
}

/** Months count from 0 here. */
function maskDate(epochDay: number, [day = '1', month = '0', year = '1900']: Masks): number {
  const own = toCivil(epochDay);
  const pick = (mask: string, kept: number, shift = 0): number => (mask === UNMASKED ? kept : Number(mask) + shift);
  return checkedTime(toEpochDay(pick(year, own.year), pick(month, own.month, 1), pick(day, own.day)));
}

function maskValue(value: string, type: DataType, span: Span, count: number, masks: Masks): string {
  if (isText(type))
    return within([...value], span([...value].length, count), (character) => maskCharacter(character, masks));
  const digits = [...value.replace('-', '')];
  const digit = /^\d$/.test(masks[4] ?? '') ? (masks[4] as string) : '1';
  return (value.startsWith('-') ? '-' : '') + within(digits, span(digits.length, count), () => digit);
}

function masker(help: string, span: Span, takesCount = true): EagerFunction {
  return {
    help,
    signature: (args) => {
      const type = args[0]?.type ?? STRING;
      const settings = [...(takesCount ? [INT] : []), ...new Array<DataType>(takesCount ? 5 : 8).fill(STRING)];
      return takes([type, ...settings], type, 1)(args);
    },
    body: ([column, ...settings], call) => {
      const { type, arena } = call;
      if (type.kind === 'date' && !takesCount)
        return rowWise((day: number, ...masks: string[]) => maskDate(day, masks.slice(FIRST_DATE_MASK)))(
          [column, ...settings],
          call,
        );
      if (!isText(type) && !isInteger(type)) return nullColumn(type, call.length, arena);
      const mask = rowWise((value: unknown, ...given: [number, ...string[]]) => {
        const [count = USUAL_COUNT, ...masks] = takesCount ? given : [0, ...given];
        return maskValue(String(value), type, span, Math.max(count, 0), masks as string[]);
      });
      return castColumn(mask([column, ...settings], { ...call, type: STRING }), type, arena, 'lenient');
    },
  };
}

export const masking: Family = {
  mask: masker(
    'mask(x[, upper, lower, digit, other, number, day, month, year]) - x with X, x and n for its letters and digits',
    (length) => [0, length],
    false,
  ),
  mask_first_n: masker('mask_first_n(x[, n, ...]) - x with its first n characters masked', (_, count) => [0, count]),
  mask_last_n: masker('mask_last_n(x[, n, ...]) - x with its last n characters masked', (length, count) => [
    length - count,
    length,
  ]),
  mask_show_first_n: masker(
    'mask_show_first_n(x[, n, ...]) - x masked but for its first n characters',
    (length, count) => [count, length],
  ),
  mask_show_last_n: masker(
    'mask_show_last_n(x[, n, ...]) - x masked but for its last n characters',
    (length, count) => [0, length - count],
  ),
};
