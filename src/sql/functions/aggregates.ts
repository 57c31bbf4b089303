// The aggregate functions.

import { decimalType } from '../../formats/batch/type-text.ts';
import {
  BIGINT,
  type DataType,
  DOUBLE,
  INT,
  isInteger,
  isNumeric,
  isText,
  MAX_PRECISION,
} from '../../formats/batch/types.ts';
import { cast, wrongArguments } from '../../formats/expression/build.ts';
import type { Expression, UserBody } from '../../formats/expression/expression.ts';
import { callUserFunction } from '../../formats/expression/user-function.ts';
import type { FunctionCall } from '../plan/plan.ts';
import type { Accumulator } from './accumulator.ts';
import { asArrays, Collector, percentiles, through } from './collections.ts';
import { extreme } from './extremes.ts';
import { MomentAccumulator, type Moments } from './moments.ts';
import { Count, ExactAverage, ExactSum, FloatingSum } from './sums.ts';
import { type LoadedFunction, userAggregate } from './user-functions.ts';

/** A call's arguments after their implicit casts, and the type of its result. */
export interface Resolved {
  readonly args: readonly Expression[];
  readonly type: DataType;
  readonly userBody?: UserBody;
}

interface AggregateFunction {
  readonly help: string;
  /** Undefined if it does not take these arguments. */
  resolve(args: readonly Expression[]): Resolved | undefined;
  accumulate(argumentTypes: readonly DataType[], type: DataType, distinct: boolean): Accumulator;
  /** Set if `accumulate` sees to DISTINCT itself, or may ignore it. */
  readonly handlesDistinct?: boolean;
}

function asDoubles(args: readonly Expression[], count: number): Resolved | undefined {
  const numeric = args.every(
    ({ type }) => isNumeric(type) || isText(type) || type.kind === 'void' || type.kind === 'timestamp',
  );
  return numeric && args.length === count ? { args: args.map((arg) => cast(arg, DOUBLE)), type: DOUBLE } : undefined;
}

function summing(help: string, averages: boolean): AggregateFunction {
  return {
    help,
    resolve(args) {
      const type = args.length === 1 ? args[0].type : undefined;
      if (type && isInteger(type))
        return { args: [cast(args[0], type.kind === 'bigint' ? BIGINT : INT)], type: averages ? DOUBLE : BIGINT };
      if (type?.kind !== 'decimal') return asDoubles(args, 1);
      const precision = Math.min(type.precision + (averages ? 4 : 10), MAX_PRECISION);
      return { args, type: decimalType(precision, type.scale + (averages ? precision - type.precision : 0)) };
    },
    accumulate: ([given], type) =>
      given.kind === 'double' ? new FloatingSum(averages) : new (averages ? ExactAverage : ExactSum)(given, type),
  };
}

function ofOneValue(result: (type: DataType) => DataType): AggregateFunction['resolve'] {
  return (args) => (args.length === 1 ? { args, type: result(args[0].type) } : undefined);
}

function extremeOf(help: string, sign: 1 | -1): AggregateFunction {
  return {
    help,
    resolve: ofOneValue((type) => type),
    accumulate: ([type]) => extreme(type, sign),
    handlesDistinct: true,
  };
}

function collecting(help: string, asSet: boolean): AggregateFunction {
  return {
    help,
    resolve: ofOneValue((element) => ({ kind: 'array', element })),
    accumulate: (types, _, distinct) => new Collector(types, distinct || asSet, asArrays),
    handlesDistinct: true,
  };
}

/** `usage` has one parameter or two. */
function statistic(usage: string, meaning: string, compute: (moments: Moments) => number | null): AggregateFunction {
  const count = usage.split(',').length;
  return {
    help: `${usage}: ${meaning}`,
    resolve: (args) => asDoubles(args, count),
    accumulate: () => new MomentAccumulator(compute),
  };
}

function percentile(name: string): AggregateFunction {
  return {
    help: `${name}(x, p): the exact value that the share p of x lies below; p is a constant from 0 to 1, or an array of them`,
    resolve([values, given, ...others]) {
      const numbers =
        given && others.length <= Number(name === 'percentile_approx') ? asDoubles([values], 1) : undefined;
      const fractions =
        numbers && cast(given, given.type.kind === 'array' ? { kind: 'array', element: DOUBLE } : DOUBLE);
      const fits =
        fractions?.kind === 'literal' &&
        [fractions.value].flat().every((p) => typeof p === 'number' && p >= 0 && p <= 1);
      return numbers && fits ? { args: [numbers.args[0], fractions], type: fractions.type } : undefined;
    },
    accumulate: (types, type, distinct) => new Collector(types, distinct, percentiles(type)),
    handlesDistinct: true,
  };
}

const ratio = (dividend: number, divisor: number): number | null => (divisor === 0 ? null : dividend / divisor);
const variance = (name: string): AggregateFunction =>
  statistic(`${name}(x)`, 'the variance of a population', ({ xx, count }) => xx / count);
const deviation = (name: string): AggregateFunction =>
  statistic(`${name}(x)`, 'the standard deviation of a population', ({ xx, count }) => Math.sqrt(xx / count));

export const AGGREGATES: ReadonlyMap<string, AggregateFunction> = new Map(
  Object.entries<AggregateFunction>({
    count: {
      help: 'count(*), count([DISTINCT] x, ...): the rows in which no x is NULL',
      resolve: (args) => ({ args, type: BIGINT }),
      accumulate: () => new Count(),
    },
    sum: summing('sum(x): the sum, which is exact for integers and decimals', false),
    avg: summing('avg(x): the mean', true),
    min: extremeOf('min(x): the least value', -1),
    max: extremeOf('max(x): the greatest value', 1),
    collect_list: collecting('collect_list(x): the values that are not NULL, as an array', false),
    collect_set: collecting('collect_set(x): the distinct values that are not NULL, as an array', true),
    percentile: percentile('percentile'),
    percentile_approx: percentile('percentile_approx'),
    variance: variance('variance'),
    var_pop: variance('var_pop'),
    var_samp: statistic('var_samp(x)', 'the variance of a sample', ({ xx, count }) => ratio(xx, count - 1)),
    std: deviation('std'),
    stddev: deviation('stddev'),
    stddev_pop: deviation('stddev_pop'),
    stddev_samp: statistic('stddev_samp(x)', 'the standard deviation of a sample', ({ xx, count }) =>
      count > 1 ? Math.sqrt(xx / (count - 1)) : null,
    ),
    covar_pop: statistic('covar_pop(y, x)', 'the covariance of a population', ({ xy, count }) => xy / count),
    covar_samp: statistic('covar_samp(y, x)', 'the covariance of a sample', ({ xy, count }) => ratio(xy, count - 1)),
    corr: statistic('corr(y, x)', "Pearson's correlation", ({ xy, xx, yy }) =>
      ratio(xy, Math.sqrt(xx) * Math.sqrt(yy)),
    ),
    regr_slope: statistic('regr_slope(y, x)', 'the slope of the least-squares line', ({ xy, xx }) => ratio(xy, xx)),
    regr_intercept: statistic(
      'regr_intercept(y, x)',
      'where the least-squares line has x = 0',
      ({ xy, xx, meanX, meanY }) => (xx === 0 ? null : meanY - (xy / xx) * meanX),
    ),
    regr_r2: statistic('regr_r2(y, x)', 'the coefficient of determination', ({ xy, xx, yy }) =>
      xx !== 0 && yy === 0 ? 1 : ratio(xy * xy, xx * yy),
    ),
    regr_sxx: statistic('regr_sxx(y, x)', 'the sum of squared distances of x from its mean', ({ xx }) => xx),
    regr_syy: statistic('regr_syy(y, x)', 'the sum of squared distances of y from its mean', ({ yy }) => yy),
    regr_sxy: statistic('regr_sxy(y, x)', 'the sum of products of distances from the means', ({ xy }) => xy),
  }),
);

function resolveUserAggregate(user: LoadedFunction, given: readonly Expression[]): Resolved {
  if (given.length === 0) throw wrongArguments(user.name, given, user.help);
  const { args, type, userBody } = callUserFunction(user, given);
  return { args, type, userBody };
}

export function resolveAggregate(name: string, args: readonly Expression[], user?: LoadedFunction): Resolved {
  if (user) return resolveUserAggregate(user, args);
  const { resolve, help } = AGGREGATES.get(name) as AggregateFunction;
  const resolved = resolve(args);
  if (!resolved) throw wrongArguments(name, args, help);
  return resolved;
}

export function createAccumulator({ function: name, args, type, distinct, userBody }: FunctionCall): Accumulator {
  const types = args.map((arg) => arg.type);
  if (userBody) return new Collector(types, distinct, userAggregate(name, userBody, type));
  const { accumulate, handlesDistinct } = AGGREGATES.get(name) as AggregateFunction;
  const accumulator = accumulate(types, type, distinct);
  return distinct && !handlesDistinct ? new Collector(types, true, through(accumulator)) : accumulator;
}
