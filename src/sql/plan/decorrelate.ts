// Turns a subquery that reads the enclosing query's row into one that stands alone, and conditions for a join.

import { SkepError } from '../../formats/errors.ts';
import { conjuncts, isVolatile, rewrite } from '../../formats/expression/analyze.ts';
import { call } from '../../formats/expression/build.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { asEquality } from './equality.ts';
import {
  aggregate,
  columnOf,
  columnsRead,
  expressionsOf,
  type FunctionCall,
  fieldOf,
  filter,
  inputsOf,
  join,
  namesOf,
  type Output,
  operatorsOf,
  type Plan,
  type PlanOf,
  passedOn,
  project,
  readsOnly,
} from './plan.ts';

export interface Decorrelated {
  readonly plan: Plan;
  /** Over the plan's columns and the enclosing query's. */
  readonly conditions: readonly Expression[];
}

/** The rows of the enclosing query. `translate` puts an expression in terms of their columns. */
export interface Enclosing {
  readonly plan: Plan;
  readonly translate: (expression: Expression) => Expression;
}

type NameMaker = (hint: string) => string;

function readsAny(expression: Expression, names: ReadonlySet<string>): boolean {
  return columnsRead([expression]).some((name) => names.has(name));
}

function inputNames(plan: Plan): Set<string> {
  return namesOf(inputsOf(plan).flatMap(({ fields }) => fields));
}

function readsOutside(plan: Plan): boolean {
  const names = inputNames(plan);
  return !expressionsOf(plan).every((expression) => readsOnly(expression, names));
}

export function isCorrelated(plan: Plan): boolean {
  return operatorsOf(plan).some(readsOutside);
}

function unsupportedCorrelation(where: string): SkepError {
  return new SkepError('UNSUPPORTED', `a subquery that uses a column of an enclosing query ${where} is not supported`);
}

/** The rows for one outer row become a group of their own. An outer row that has none gets no group. */
function groupByCorrelation(plan: PlanOf<'aggregate'>, newName: NameMaker): Decorrelated {
  if (readsOutside(plan)) throw unsupportedCorrelation('in an aggregate or in GROUP BY');
  const inner = decorrelate(plan.input, newName);
  const innerNames = namesOf(inner.plan.fields);
  const keys: Output[] = [...plan.keys];
  const conditions = inner.conditions.map((condition) => {
    if (!readsAny(condition, innerNames)) return condition;
    const equality = asEquality(condition, innerNames);
    if (!equality) throw unsupportedCorrelation('under GROUP BY or DISTINCT, other than in an equality,');
    const key = { name: newName('key'), value: equality.right };
    keys.push(key);
    return call(equality.nullSafe ? '<=>' : '=', [equality.left, columnOf(fieldOf(key))]);
  });
  return { plan: aggregate(inner.plan, keys, plan.calls), conditions };
}

/** The rows before those subqueries were joined to them whose columns `values` do not read. */
function beforeSubqueries(plan: Plan, values: readonly Expression[]): Plan {
  if (plan.kind !== 'join' || (plan.type !== 'mark' && plan.type !== 'single')) return plan;
  const names = namesOf(plan.left.fields);
  return values.every((value) => readsOnly(value, names)) ? beforeSubqueries(plan.left, values) : plan;
}

function isRepeatable(plan: Plan): boolean {
  return operatorsOf(plan).every((step) => step.kind !== 'transform' && !expressionsOf(step).some(isVolatile));
}

/**
 * An aggregate of the rows for each outer row. Unless equalities are all that ties them, it is computed for each
 * distinct combination of the outer columns that it reads, and for that the enclosing rows are read a second time.
 */
export function totalByCorrelation(total: PlanOf<'aggregate'>, newName: NameMaker): (outer: Enclosing) => Decorrelated {
  const inner = decorrelate(total.input, newName);
  const innerNames = namesOf(inner.plan.fields);
  const isGroupable = (condition: Expression): boolean =>
    !readsAny(condition, innerNames) || asEquality(condition, innerNames) !== undefined;
  if (!readsOutside(total) && inner.conditions.every(isGroupable)) return () => groupByCorrelation(total, newName);

  // Standard SQL would make it an aggregate of the enclosing query.
  const isOuter = ({ args }: FunctionCall): boolean =>
    columnsRead(args).length > 0 && !args.some((arg) => readsAny(arg, innerNames));
  if (total.calls.some(isOuter)) throw unsupportedCorrelation('as all that an aggregate reads');

  const copies = new Map<string, Output>();
  const overCopies = (expression: Expression): Expression =>
    rewrite(expression, (node) => {
      if (node.kind !== 'column' || innerNames.has(node.name)) return undefined;
      const copy = copies.get(node.name) ?? { name: newName('outer'), value: node };
      copies.set(node.name, copy);
      return columnOf(fieldOf(copy));
    });
  const conditions = inner.conditions.map(overCopies);
  const calls = total.calls.map((each) => ({ ...each, args: each.args.map(overCopies) }));
  const keys = [...copies.values()];
  return ({ plan, translate }) => {
    const outputs = keys.map(({ name, value }) => ({ name, value: translate(value) }));
    const rows = beforeSubqueries(
      plan,
      outputs.map(({ value }) => value),
    );
    if (!isRepeatable(rows)) throw unsupportedCorrelation('with unrepeatable rows, other than in an equality,');
    const combinations = aggregate(rows, outputs, []);
    return {
      plan: aggregate(join('inner', inner.plan, combinations, conditions), combinations.fields.map(passedOn), calls),
      conditions: keys.map((key) => call('<=>', [key.value, columnOf(fieldOf(key))])),
    };
  };
}

export function decorrelate(plan: Plan, newName: NameMaker): Decorrelated {
  if (!isCorrelated(plan)) return { plan, conditions: [] };
  const names = inputNames(plan);
  const isLocal = (condition: Expression): boolean => readsOnly(condition, names);
  const outward = (conditions: readonly Expression[]): Expression[] =>
    conditions.filter((condition) => !isLocal(condition));
  if (plan.kind === 'sort') return decorrelate(plan.input, newName);
  if (plan.kind === 'aggregate' && plan.fixedGroups.length === 0) return groupByCorrelation(plan, newName);
  if (plan.kind === 'filter') {
    const inner = decorrelate(plan.input, newName);
    const own = conjuncts(plan.condition);
    return { plan: filter(inner.plan, own.filter(isLocal)), conditions: [...inner.conditions, ...outward(own)] };
  }
  if (plan.kind === 'project' && !readsOutside(plan)) {
    const { plan: input, conditions } = decorrelate(plan.input, newName);
    const read = new Set(columnsRead(conditions));
    const given = namesOf(plan.outputs);
    const added = input.fields.filter(({ name }) => read.has(name) && !given.has(name)).map(passedOn);
    return { plan: project(input, [...plan.outputs, ...added]), conditions };
  }
  if (plan.kind === 'join') {
    const keepsLeft = plan.type !== 'right' && plan.type !== 'full';
    if (plan.type === 'inner' || (keepsLeft && !readsOutside(plan) && !isCorrelated(plan.right))) {
      const [left, right] = [decorrelate(plan.left, newName), decorrelate(plan.right, newName)];
      const joined = join(plan.type, left.plan, right.plan, plan.conditions.filter(isLocal), plan.mark);
      return { plan: joined, conditions: [...left.conditions, ...right.conditions, ...outward(plan.conditions)] };
    }
  }
  throw unsupportedCorrelation(
    plan.kind === 'join' ? 'in an outer join or a deeper subquery' : `under its ${plan.kind} step`,
  );
}
