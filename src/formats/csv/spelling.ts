// How people spell the numbers and dates of a column, and the type that a column has.

import { Arena } from '../batch/arena.ts';
import { BOOLEAN, DATE, type DataType, INSTANT, isNumeric, STRING, TIMESTAMP } from '../batch/types.ts';
import { numberType } from '../infer/numbers.ts';
import { encodeStrings } from '../rows/strings.ts';
import { timestampRewriter } from '../serde/timestamp-formats.ts';
import { parseValues } from '../values/parse.ts';
import type { CsvOptions } from './options.ts';

/** `standard` is what Hive reads. A number's is named for its decimal separator, and may have groups of digits. */
export type Spelling = 'standard' | '.' | ',' | 'dmy' | 'mdy' | 'unmistakable date';

export interface Reading {
  readonly type: DataType;
  readonly spelling: Spelling;
  /** Set if another spelling fits all the values too: one that it reads otherwise, and the option that settles it. */
  readonly doubt?: { readonly row: number; readonly remedy: string };
}

const TIMES = ['', ' H:m', ' H:m:s', ' H:m:s.S', ' h:m a', ' h:m:s a'];
const UNMISTAKABLE_DATES = [
  'yyyy/M/d',
  'yyyy.M.d',
  'd.M.yyyy',
  'd MMMM yyyy',
  'd-MMMM-yyyy',
  'MMMM d\\, yyyy',
  'MMMM d yyyy',
];
const DATES = { dmy: ['d/M/yyyy', 'd-M-yyyy'], mdy: ['M/d/yyyy', 'M-d-yyyy'], 'unmistakable date': UNMISTAKABLE_DATES };
const NUMBERS = {
  '.': /^([-\u2212]?)([1-9]\d{0,2}(?:[, \u00a0\u202f']\d{3})+|\d+)(?:\.(\d+))?([eE][-+]?\d+)?$/,
  ',': /^([-\u2212]?)([1-9]\d{0,2}(?:[. \u00a0\u202f']\d{3})+|\d+)(?:,(\d+))?([eE][-+]?\d+)?$/,
};
const REMEDIES = { date: 'dateOrder as dmy or mdy', number: "decimalSeparator as '.' or ','" };

const rewriters = new Map<Spelling, (text: string) => string>([['standard', (text) => text]]);

function createRewriter(spelling: Exclude<Spelling, 'standard'>): (text: string) => string {
  if (spelling !== '.' && spelling !== ',') {
    const rewrite = timestampRewriter(DATES[spelling].flatMap((date) => TIMES.map((time) => date + time)).join());
    return (text) => rewrite(text.trim());
  }
  return (text) => {
    const [, sign, whole, fraction, exponent = ''] = NUMBERS[spelling].exec(text.trim()) ?? [];
    // Among decimal commas, a number with a point must not pass.
    if (!whole) return spelling === ',' ? text.replace('.', '?') : text;
    return `${sign && '-'}${whole.replace(/\D/g, '')}${fraction ? `.${fraction}` : ''}${exponent}`;
  };
}

/** Puts text in the standard spelling, and leaves alone what is not in this one. */
export function rewriterOf(spelling: Spelling): (text: string) => string {
  const rewriter = rewriters.get(spelling) ?? createRewriter(spelling as Exclude<Spelling, 'standard'>);
  rewriters.set(spelling, rewriter);
  return rewriter;
}

function allParse(texts: readonly string[], type: DataType): boolean {
  const arena = new Arena();
  const { failures } = parseValues(encodeStrings(texts, arena), type, arena, 'strict');
  arena.release();
  return failures === 0;
}

type TypeFinder = (standardTexts: readonly string[]) => DataType | undefined;

function timeType(texts: readonly string[]): DataType | undefined {
  if (!texts.every((text) => /^[-+]?\d{4,}-\d/.test(text))) return undefined;
  const hasTime = texts.some((text) => text.includes(':') && !text.endsWith(' 0:0:0.0'));
  return (hasTime ? [TIMESTAMP, INSTANT] : [DATE]).find((type) => allParse(texts, type));
}

function readAs(texts: readonly string[], spelling: Spelling, findType: TypeFinder): Reading | undefined {
  const rewrite = rewriterOf(spelling);
  // The first value rules out most spellings, and spares rewriting the rest.
  const type = findType(texts.slice(0, 1).map(rewrite)) && findType(texts.map(rewrite));
  return type && { type, spelling };
}

/** The first spelling that fits, in doubt if the other fits too and means something else. */
function readAsEither(
  texts: readonly string[],
  spellings: readonly Spelling[],
  findType: TypeFinder,
  remedy: string,
): Reading | undefined {
  const [first, other] = spellings.flatMap((spelling) => readAs(texts, spelling, findType) ?? []);
  const row = other
    ? texts.findIndex((text) => rewriterOf(first.spelling)(text) !== rewriterOf(other.spelling)(text))
    : -1;
  return row < 0 ? first : { ...first, doubt: { row, remedy } };
}

function readNumbers(
  texts: readonly string[],
  findType: TypeFinder,
  { decimalSeparator, delimiter }: CsvOptions,
): Reading | undefined {
  // Semicolons are the delimiter of places that have a decimal comma, so there 1.234 is in doubt.
  const plain: Spelling[] = delimiter === ';' && !decimalSeparator ? ['standard', ','] : ['standard'];
  const standard = decimalSeparator === ',' ? undefined : readAsEither(texts, plain, findType, REMEDIES.number);
  if (standard?.spelling === 'standard') return standard;
  return readAsEither(texts, decimalSeparator ? [decimalSeparator] : ['.', ','], findType, REMEDIES.number);
}

function readTimes(texts: readonly string[], findType: TypeFinder, { dateOrder }: CsvOptions): Reading | undefined {
  return (
    readAs(texts, 'standard', findType) ??
    readAs(texts, 'unmistakable date', findType) ??
    readAsEither(texts, dateOrder ? [dateOrder] : ['dmy', 'mdy'], findType, REMEDIES.date)
  );
}

/** The spelling in which values, none of them blank, read as a given type. */
export function readingOfType(texts: readonly string[], type: DataType, options: CsvOptions): Reading {
  const findType: TypeFinder = (standard) => (allParse(standard, type) ? type : undefined);
  const isTime = type.kind === 'date' || type.kind === 'timestamp';
  const found = isNumeric(type)
    ? readNumbers(texts, findType, options)
    : isTime
      ? readTimes(texts, findType, options)
      : undefined;
  return found ?? { type, spelling: isNumeric(type) && options.decimalSeparator === ',' ? ',' : 'standard' };
}

/** The type of values, none of them blank. Anything else is text, which loses nothing. */
export function inferReading(texts: readonly string[], options: CsvOptions): Reading {
  const text: Reading = { type: STRING, spelling: 'standard' };
  if (texts.length === 0) return text;
  if (texts.every((value) => /^(true|false)$/i.test(value))) return { ...text, type: BOOLEAN };
  return readNumbers(texts, numberType, options) ?? readTimes(texts, timeType, options) ?? text;
}
