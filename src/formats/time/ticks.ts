// Timestamps as 64-bit counts of a unit since 1970, as Arrow and Avro store them.

import type { Arena } from '../batch/arena.ts';
import { isValid } from '../batch/bitmap.ts';
import { asWords, type FixedColumn } from '../batch/column.ts';
import { SkepError } from '../errors.ts';

const UNIT_SCALES = { ms: 3, us: 6, ns: 9 };

export type TimestampUnit = keyof typeof UNIT_SCALES;

/**
 * The decimal places of the given unit, or else of the coarsest that holds the samples and has at least `leastScale`.
 * Nanoseconds span only the years 1677 to 2262, so they are no default.
 */
export function tickScale(
  unit: TimestampUnit | undefined,
  samples: readonly FixedColumn[],
  leastScale: number,
): number {
  if (unit !== undefined) {
    if (Object.hasOwn(UNIT_SCALES, unit)) return UNIT_SCALES[unit];
    throw new SkepError('INVALID_ARGUMENT', `timestampUnit must be one of ${Object.keys(UNIT_SCALES).join(', ')}`);
  }
  const fits = ({ values, validity }: FixedColumn): boolean =>
    asWords(values).every(
      (word, at) => at % 4 !== 0 || word % 10 ** (9 - leastScale) === 0 || !isValid(validity, at / 4),
    );
  return samples.every(fits) ? leastScale : tickScale(undefined, samples, leastScale + 3);
}

export function ticksOf({ values, validity, length }: FixedColumn, scale: number, arena: Arena): BigInt64Array {
  const [pairs, words] = [values as BigInt64Array, asWords(values)];
  const ticks = arena.array(BigInt64Array, length).fill(0n);
  const [ticksPerSecond, nanosPerTick] = [10n ** BigInt(scale), 10 ** (9 - scale)];
  for (let row = 0; row < length; row++) {
    if (!isValid(validity, row)) continue;
    if (words[4 * row] % nanosPerTick !== 0) {
      throw new SkepError(
        'INVALID_VALUE',
        `a timestamp has more than ${scale} decimal places, so it needs a finer timestampUnit`,
      );
    }
    const exact = pairs[2 * row + 1] * ticksPerSecond + BigInt(words[4 * row] / nanosPerTick);
    ticks[row] = exact;
    if (ticks[row] !== exact)
      throw new SkepError('INVALID_VALUE', 'timestamps in nanoseconds hold only the years 1677 to 2262');
  }
  return ticks;
}
