// A subquery in an expression becomes a join that adds a column.

import { BIGINT, BOOLEAN } from '../../formats/batch/types.ts';
import { SkepError } from '../../formats/errors.ts';
import { and, call, column, literal } from '../../formats/expression/build.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import {
  type Decorrelated,
  decorrelate,
  type Enclosing,
  isCorrelated,
  totalByCorrelation,
} from '../plan/decorrelate.ts';
import { columnOf, distinct, fieldOf, join, limit, type Output, type Plan, project, substitute } from '../plan/plan.ts';
import type { Query } from '../syntax/query-tree.ts';
import { NULL, valueLiteral } from './literals.ts';
import type { Relation, Scope } from './scope.ts';
import type { Subquery, TermBinder } from './terms.ts';

type BindQuery = (query: Query, outer: Scope) => Relation;

/** Whether there are rows does not depend on their columns or order. */
function rowsOf(plan: Plan): Plan {
  const keepsSome =
    plan.kind === 'project' || plan.kind === 'sort' || (plan.kind === 'limit' && plan.count > 0 && plan.offset === 0);
  return keepsSome ? rowsOf(plan.input) : plan;
}

/** The subqueries of one stage of a query, until they are joined to its rows. */
export class Subqueries {
  readonly #bindQuery: BindQuery;
  readonly #newName: (hint: string) => string;
  readonly #joins: ((outer: Enclosing) => Decorrelated & { readonly mark?: string })[] = [];

  constructor(bindQuery: BindQuery, newName: (hint: string) => string) {
    this.#bindQuery = bindQuery;
    this.#newName = newName;
  }

  readonly bind = (term: Subquery, binder: TermBinder, filters: boolean): Expression => {
    const { plan, columns } = this.#bindQuery(term.query, binder.scope);
    if (term.kind === 'exists') return this.#exists(plan);
    const isRow = term.kind === 'inQuery' && term.value.kind === 'call' && term.value.name === 'struct';
    const left =
      term.kind === 'subquery'
        ? [NULL]
        : binder.arguments(isRow && term.value.kind === 'call' ? term.value.args : [term.value]);
    if (columns.length !== left.length) {
      throw new SkepError(
        'INVALID_QUERY',
        `the subquery gives ${columns.length} columns, where ${left.length} should be`,
      );
    }
    const right = columns.map(({ value }) => value);
    return term.kind === 'subquery' ? this.#scalar(plan, right[0]) : this.#in(left, right, plan, filters);
  };

  /** Joins the subqueries bound so far. `translate` puts their conditions in terms of the input's columns. */
  attach(input: Plan, translate: (condition: Expression) => Expression = (condition) => condition): Plan {
    return this.#joins.splice(0).reduce((left, subqueryFor) => {
      const { plan, conditions, mark } = subqueryFor({ plan: left, translate });
      return join(mark ? 'mark' : 'single', left, plan, conditions.map(translate), mark);
    }, input);
  }

  #mark(plan: Plan, conditions: readonly Expression[]): Expression {
    const mark = this.#newName('exists');
    this.#joins.push(() => ({ plan, conditions, mark }));
    return column(mark, BOOLEAN);
  }

  #exists(query: Plan): Expression {
    const total = this.#correlatedTotal(rowsOf(query), valueLiteral(true));
    if (total) return call('isnotnull', [total]);
    const { plan, conditions } = decorrelate(rowsOf(query), this.#newName);
    return this.#mark(conditions.length === 0 ? limit(plan, 1) : plan, conditions);
  }

  /** Without a match, the answer is NULL if some row might have matched but for a NULL. */
  #in(left: readonly Expression[], right: readonly Expression[], query: Plan, filters: boolean): Expression {
    const equalities = left.map((value, index) => call('=', [value, right[index]]));
    const inTotal = this.#inTotal(and(equalities), query);
    if (inTotal) return inTotal;
    const { plan, conditions } = decorrelate(query, this.#newName);
    const found = this.#mark(plan, [...conditions, ...equalities]);
    if (filters) return found;
    const unknown =
      conditions.length === 0 && left.length === 1
        ? this.#meetsNull(left[0], right[0], plan)
        : this.#mark(plan, [...conditions, call('isnull', [and(equalities)])]);
    return call('case', [found, valueLiteral(true), unknown, NULL, valueLiteral(false)]);
  }

  /** A total is one row at most. Its value says whether that row matches (true), might (false) or does not (NULL). */
  #inTotal(matches: Expression, query: Plan): Expression | undefined {
    const [yes, no] = [valueLiteral(true), valueLiteral(false)];
    const verdict = this.#correlatedTotal(query, call('case', [matches, yes, call('isnull', [matches]), no, NULL]));
    return verdict && call('case', [verdict, yes, call('isnull', [verdict]), no, NULL]);
  }

  /** It compares with two rows at most: whether the subquery has NULLs, and whether it has anything else. */
  #meetsNull(left: Expression, right: Expression, plan: Plan): Expression {
    const isNull = { name: this.#newName('isnull'), value: call('isnull', [right]) };
    return this.#mark(distinct(project(plan, [isNull])), [
      call('or', [call('isnull', [left]), columnOf(fieldOf(isNull))]),
    ]);
  }

  #scalar(plan: Plan, value: Expression): Expression {
    const total = this.#correlatedTotal(plan, value);
    if (total) return total;
    const subquery = decorrelate(plan, this.#newName);
    this.#joins.push(() => subquery);
    return value;
  }

  /**
   * An aggregate without GROUP BY has a result even for an outer row that matches nothing. So what stands above it is
   * evaluated after the join, where a missing count is 0.
   */
  #correlatedTotal(plan: Plan, value: Expression): Expression | undefined {
    if (!isCorrelated(plan)) return undefined;
    if (plan.kind === 'project') return this.#correlatedTotal(plan.input, substitute(value, plan.outputs));
    if (plan.kind === 'filter') return this.#correlatedTotal(plan.input, call('if', [plan.condition, value, NULL]));
    if (plan.kind !== 'aggregate' || plan.keys.length > 0) return undefined;
    const ofNoRows = plan.calls.flatMap((total): Output[] => {
      const empty =
        total.function === 'count'
          ? literal(BIGINT, 0n)
          : total.function.startsWith('collect_') && literal(total.type, []);
      return empty ? [{ name: total.name, value: call('coalesce', [columnOf(total), empty]) }] : [];
    });
    this.#joins.push(totalByCorrelation(plan, this.#newName));
    return substitute(value, ofNoRows);
  }
}
