// The window functions of one SELECT.

import { isDeepStrictEqual } from 'node:util';
import { isNumeric } from '../../formats/batch/types.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { suggestion } from '../../formats/suggest.ts';
import { failure, invalid, type Placed, unsupported } from '../errors.ts';
import { AGGREGATES, resolveAggregate } from '../functions/aggregates.ts';
import { resolveWindowFunction, WINDOW_FUNCTIONS } from '../functions/window-functions.ts';
import { columnOf, type Plan, type SortKey, type WindowCall } from '../plan/plan.ts';
import type { Call, Frame, WindowSpec } from '../syntax/query-tree.ts';
import { aggregateArguments } from './grouping.ts';
import type { TermBinder } from './terms.ts';

/** Up to the row's last peer. Without ORDER BY all rows are peers. */
const DEFAULT_FRAME: Frame = { unit: 'range', start: Number.NEGATIVE_INFINITY, end: 0 };

interface Window extends Placed {
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortKey[];
  readonly calls: WindowCall[];
}

function checkFrame({ unit, start, end }: Frame, orderBy: readonly SortKey[], place: Placed): void {
  if (start > end || start === Number.POSITIVE_INFINITY || end === Number.NEGATIVE_INFINITY) {
    throw invalid('the frame must start before it ends', place);
  }
  if (unit === 'rows' || [start, end].every((bound) => bound === 0 || !Number.isFinite(bound))) return;
  if (orderBy.length !== 1) throw invalid('a RANGE with a distance needs exactly one ORDER BY key', place);
  const { type } = orderBy[0].value;
  if (!isNumeric(type) && type.kind !== 'date' && type.kind !== 'timestamp') {
    throw invalid('a RANGE with a distance needs a number, date or timestamp to order by', place);
  }
}

export class Windows {
  readonly #named: ReadonlyMap<string, WindowSpec>;
  readonly #windows: Window[] = [];
  #binding = false;

  constructor(named: readonly [string, WindowSpec][] = []) {
    this.#named = new Map(named);
  }

  readonly bind = (term: Call, binder: TermBinder): Expression => {
    if (this.#binding) throw invalid('a window function cannot be inside another', term);
    this.#binding = true;
    const spec = this.#resolve(term.over as WindowSpec, []);
    const partitionBy = spec.partitionBy?.map(binder.bind) ?? [];
    const orderBy = spec.orderBy?.map((item) => ({ ...item, value: binder.bind(item.value) })) ?? [];
    const frame = spec.frame ?? DEFAULT_FRAME;
    checkFrame(frame, orderBy, spec);
    const call = this.#call(term, frame, binder);
    const same = this.#windows.find((other) =>
      isDeepStrictEqual([other.partitionBy, other.orderBy], [partitionBy, orderBy]),
    );
    if (!same?.calls.push(call)) this.#windows.push({ partitionBy, orderBy, calls: [call], at: term.at });
    this.#binding = false;
    return columnOf(call);
  };

  /** Adds a column for each call. `translate` puts expressions in terms of the input's columns. */
  attach(source: Plan, translate: (expression: Expression, place: Placed) => Expression): Plan {
    return this.#windows.reduce((input: Plan, window): Plan => {
      const translated = (expression: Expression): Expression => translate(expression, window);
      return {
        kind: 'window',
        fields: [...input.fields, ...window.calls.map(({ name, type }) => ({ name, type }))],
        input,
        partitionBy: window.partitionBy.map(translated),
        orderBy: window.orderBy.map((key) => ({ ...key, value: translated(key.value) })),
        calls: window.calls.map((call) => ({ ...call, args: call.args.map(translated) })),
      };
    }, source);
  }

  #call(term: Call, frame: Frame, binder: TermBinder): WindowCall {
    const { name, distinct = false, ignoreNulls = false } = term;
    const args = aggregateArguments(term, binder);
    const common = { name: binder.context.newName(name), function: name, distinct, frame };
    if (ignoreNulls && name !== 'first_value' && name !== 'last_value')
      throw unsupported(`IGNORE NULLS in ${name}`, term);
    const user = binder.context.userFunction(name, 'aggregate');
    if (AGGREGATES.has(name) || user) return { ...common, ignoreNulls, ...resolveAggregate(name, args, user) };
    if (distinct) throw invalid(`${name} does not take DISTINCT`, term);
    if (WINDOW_FUNCTIONS.has(name)) return { ...common, ignoreNulls, ...resolveWindowFunction(name, args) };
    const advice = suggestion(name, [...WINDOW_FUNCTIONS.keys(), ...AGGREGATES.keys()]);
    throw invalid(`there is no window or aggregate function '${name}'${advice}`, term);
  }

  #resolve(spec: WindowSpec, visited: readonly string[]): WindowSpec {
    if (spec.base === undefined) return spec;
    const named = this.#named.get(spec.base);
    if (!named)
      throw failure('NOT_FOUND', `there is no window '${spec.base}'${suggestion(spec.base, this.#named.keys())}`, spec);
    if (visited.includes(spec.base)) throw invalid(`the window '${spec.base}' is defined by itself`, spec);
    const base = this.#resolve(named, [...visited, spec.base]);
    return {
      at: spec.at,
      partitionBy: spec.partitionBy ?? base.partitionBy,
      orderBy: spec.orderBy ?? base.orderBy,
      frame: spec.frame ?? base.frame,
    };
  }
}
