// Rounding and writing numbers by their decimal digits.

import { columnFromScalars } from '../batch/scalar.ts';
import { DOUBLE } from '../batch/types.ts';
import type { Rounding } from '../kernels/expression.ts';
import { showValue } from './cast.ts';
import { divideRounded, powerOfTen } from './decimal.ts';

/** No double has a digit further than this from its point. */
export const MOST_PLACES = 340;

/** A finite number's text, with or without an exponent, as a count of tenths to the power `places`. */
export function unscaledAt(text: string, places: number, rounding: Rounding): bigint {
  const [mantissa, exponent = 0] = text.toLowerCase().split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  const shift = places + Number(exponent) - fraction.length;
  const digits = BigInt(whole + fraction);
  return shift >= 0 ? digits * powerOfTen(shift) : divideRounded(digits, powerOfTen(-shift), rounding);
}

/** The digits before and after the point of a number without a sign, rounded to `places`. */
export function fixedDigits(text: string, places: number, rounding: Rounding): [whole: string, fraction: string] {
  const digits = String(unscaledAt(text, places, rounding)).padStart(places + 1, '0');
  return [digits.slice(0, digits.length - places), digits.slice(digits.length - places)];
}

export function withCommas(digits: string, groupSize = 3): string {
  return Array.from(digits, (digit, at) =>
    at > 0 && (digits.length - at) % groupSize === 0 ? `,${digit}` : digit,
  ).join('');
}

/** A double as Java prints it. */
export function doubleText(value: number): string {
  return showValue(columnFromScalars(DOUBLE, [value]), 0);
}
