// Numbers and other values as text for people, by the rules of Java's Formatter and DecimalFormat.

import { byteWidth, type Column } from '../../batch/column.ts';
import { type DataType, INT, isFloating, isInteger, isNested, isNumeric, isText, STRING } from '../../batch/types.ts';
import { SkepError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { formatValues } from '../../values/format.ts';
import { fixedDigits, MOST_PLACES, unscaledAt, withCommas } from '../digits.ts';
import { type Call, type Family, takes } from '../function.ts';
import { memoized, rowWise } from '../row-wise.ts';
import { numberTypeOf } from './arithmetic.ts';

const SPECIFIER = /%(?:(\d+)\$)?([-#+ 0,(]*)(\d+)?(?:\.(\d+))?([\s\S]?)/g;
const NUMBER_PATTERN = /^([^#0,.]*)([#0,]*)(?:\.([#0]*))?([^#0,.;]*)$/;
const RADIXES: Readonly<Record<string, number>> = { x: 16, o: 8 };

interface Specifier {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  /** In small letters. */
  readonly conversion: string;
}

function invalidFormat(cause: string): SkepError {
  return new SkepError('INVALID_VALUE', cause);
}

function fixedPoint(magnitude: string, places: number, flags: string): string {
  const [whole, fraction] = fixedDigits(magnitude, places, 'halfUp');
  return `${flags.includes(',') ? withCommas(whole) : whole}${places > 0 ? '.' : ''}${fraction}`;
}

/** The first `count` significant digits, and the power of ten of the first. */
function significant(magnitude: string, count: number): [digits: string, exponent: number] {
  const exponent = Number(Number(magnitude).toExponential().split('e')[1]);
  const digits = String(unscaledAt(magnitude, count - 1 - exponent, 'halfUp')).padEnd(count, '0');
  return [digits.slice(0, count), exponent + digits.length - count];
}

function scientific(magnitude: string, places: number): string {
  const [digits, exponent] = significant(magnitude, places + 1);
  const power = `${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  return `${digits[0]}${places > 0 ? '.' : ''}${digits.slice(1)}e${power}`;
}

function formatMagnitude(magnitude: string, { flags, precision = 6, conversion }: Specifier): string {
  if (!Number.isFinite(Number(magnitude))) return magnitude;
  const places = Math.min(precision, MOST_PLACES);
  if (conversion === 'e') return scientific(magnitude, places);
  if (conversion !== 'g') return fixedPoint(magnitude, conversion === 'd' ? 0 : places, flags);
  const count = Math.max(places, 1);
  const [, exponent] = significant(magnitude, count);
  return exponent < -4 || exponent >= count
    ? scientific(magnitude, count - 1)
    : fixedPoint(magnitude, count - 1 - exponent, flags);
}

function formatNumeric(text: string, type: DataType, specifier: Specifier): string {
  const { flags, width, conversion } = specifier;
  const zeroFilled = (before: string, digits: string, after = ''): string =>
    before + digits.padStart(flags.includes('0') ? width - before.length - after.length : 0, '0') + after;
  if (conversion === 'c') return String.fromCodePoint(Math.min(Math.abs(Number(text)), 0x10ffff)).toWellFormed();
  if (conversion in RADIXES) {
    const prefix = flags.includes('#') ? `0${conversion.replace('o', '')}` : '';
    return zeroFilled(prefix, BigInt.asUintN(8 * byteWidth(type), BigInt(text)).toString(RADIXES[conversion]));
  }
  const digits = formatMagnitude(text.replace(/^-/, ''), specifier);
  if (!text.startsWith('-')) return zeroFilled(/[+ ]/.exec(flags)?.[0] ?? '', digits);
  return flags.includes('(') ? zeroFilled('(', digits, ')') : zeroFilled('-', digits);
}

function formatArgument(text: string | null, type: DataType, specifier: Specifier): string {
  const { conversion, precision } = specifier;
  if (conversion === 'b') return String(type.kind === 'boolean' ? text === 'true' : text !== null);
  if (conversion === 's' || text === null) return String(text).slice(0, precision);
  const fits = isInteger(type) ? /[dxoc]/ : /[feg]/;
  if (isNumeric(type) && fits.test(conversion)) return formatNumeric(text, type, specifier);
  throw invalidFormat(`printf cannot apply %${conversion} to ${type.kind}`);
}

function printf(format: string, texts: readonly (string | null)[], types: readonly DataType[]): string {
  let next = 0;
  return format.replace(SPECIFIER, (whole, position, flags: string, width = 0, precision, letter: string) => {
    if (letter === '%' || letter === 'n') return letter === '%' ? '%' : '\n';
    const index = position ? position - 1 : next++;
    if (!(index in texts)) throw invalidFormat(`printf has no value for ${whole}`);
    checkLimit('valueBytes', 2 * width);
    const conversion = letter.toLowerCase();
    const specifier = { flags, width: Number(width), precision: precision && Number(precision), conversion };
    const text = formatArgument(texts[index], types[index], specifier);
    const cased = letter === conversion ? text : text.toUpperCase();
    return flags.includes('-') ? cased.padEnd(width) : cased.padStart(width);
  });
}

function runPrintf([format, ...values]: readonly Column[], call: Call): Column {
  const types = values.map(({ type }) => type);
  const texts = values.map((column) => formatValues(column, call.arena, { shortDecimals: true }));
  const print = (text: string | null, ...args: (string | null)[]): string | null => text && printf(text, args, types);
  return rowWise(print)([format, ...texts], call);
}

/** A double that needs rounding is rounded by its exact value here, so 2.675 to two places is 2.67. */
function digitsToRound(value: number | string, places: number): string {
  const printed = String(value);
  const isShort = unscaledAt(printed, places, 'floor') === unscaledAt(printed, places, 'ceiling');
  return typeof value === 'string' || isShort ? printed : value.toExponential(100);
}

const numberFormat = memoized((pattern) => {
  const parts = NUMBER_PATTERN.exec(pattern);
  if (!parts) throw new SkepError('UNSUPPORTED', `the number pattern '${pattern}' is not supported`);
  const [, prefix, wholePattern, fractionPattern = '', suffix] = parts;
  const groupSize = wholePattern.includes(',') ? wholePattern.length - 1 - wholePattern.lastIndexOf(',') : 0;
  const [leastWhole, leastPlaces] = [wholePattern, fractionPattern].map((digits) => digits.replace(/[^0]/g, '').length);
  const shift = `${prefix}${suffix}`.includes('%') ? 2 : 0;
  return (number: number | string): string => {
    const value = digitsToRound(number, fractionPattern.length + shift);
    const [mantissa, exponent = 0] = value.replace(/^-/, '').split('e');
    const [whole, places] = fixedDigits(`${mantissa}e${Number(exponent) + shift}`, fractionPattern.length, 'halfEven');
    const fraction = places.replace(/0+$/, '').padEnd(leastPlaces, '0');
    const digits = whole === '0' && leastWhole === 0 && leastPlaces > 0 ? '' : whole.padStart(leastWhole, '0');
    const grouped = groupSize > 0 ? withCommas(digits, groupSize) : digits;
    return `${value.startsWith('-') ? '-' : ''}${prefix}${grouped}${fraction && '.'}${fraction}${suffix}`;
  };
});

function formatNumber(value: number | string, format: number | string): string {
  if (typeof format === 'number' && (format < 0 || format > MOST_PLACES)) {
    throw invalidFormat(`format_number takes from 0 to ${MOST_PLACES} places, not ${format}`);
  }
  if (!Number.isFinite(Number(value))) return String(value).replace('Infinity', '∞');
  const pattern = typeof format === 'string' ? format : `#,##0.${'0'.repeat(format)}`;
  return numberFormat(pattern)(value);
}

export const formatting: Family = {
  printf: {
    help: 'printf(format, a, b, ...) - the values written by a format with %s, %d, %f, %e, %g, %x, %o, %c and %b',
    signature: (args) => {
      const parameters = args.map(({ type }, index) =>
        index === 0 || isNested(type) || type.kind === 'void' ? STRING : type,
      );
      return args.length > 0 ? takes(parameters, STRING)(args) : undefined;
    },
    seesNulls: true,
    body: runPrintf,
  },
  format_number: {
    help: "format_number(x, places) - x with commas, rounded half to even; or by a pattern such as '#,##0.00'",
    signature: (args) => {
      const type = args.length === 2 ? numberTypeOf(args[0].type) : undefined;
      return type && takes([isFloating(type) ? type : STRING, isText(args[1].type) ? STRING : INT], STRING)(args);
    },
    body: rowWise(formatNumber),
  },
};
