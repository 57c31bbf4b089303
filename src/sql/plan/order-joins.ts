import type { Table } from '../../catalog/index.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { asEquality } from './equality.ts';
import { inputsOf, join, namesOf, operatorsOf, type Plan, readsOnly } from './plan.ts';

/** Guesses, for want of column statistics. */
const SHARE_PASSING_A_FILTER = 0.3;
const SHARE_LEFT_BY_GROUPING = 0.1;
const BYTES_PER_ROW = 32;

/** Roughly how many rows a plan gives. */
export type Estimator = (plan: Plan) => number;

/** Asks the catalog for the sizes of the tables that are joined. */
export async function estimatorFor(root: Plan): Promise<Estimator> {
  const operators = operatorsOf(root);
  const tableRows = new Map<Table, number>();
  for (const operator of operators.some(({ kind }) => kind === 'join') ? operators : []) {
    if (operator.kind !== 'scan') continue;
    const { numRows, bytes } = await operator.table.size();
    tableRows.set(operator.table, numRows ?? bytes / BYTES_PER_ROW);
  }
  const estimate = (plan: Plan): number => {
    const inputs = inputsOf(plan).map(estimate);
    switch (plan.kind) {
      case 'scan':
        return (tableRows.get(plan.table) ?? 0) * (plan.filter ? SHARE_PASSING_A_FILTER : 1);
      case 'values':
        return plan.rows.length;
      case 'filter':
        return inputs[0] * SHARE_PASSING_A_FILTER;
      case 'aggregate':
        return plan.keys.length === 0 ? 1 : inputs[0] * SHARE_LEFT_BY_GROUPING;
      case 'limit':
        return Math.min(inputs[0], plan.count);
      case 'union':
        return inputs.reduce((sum, rows) => sum + rows, 0);
      default:
        return Math.max(1, ...inputs);
    }
  };
  return estimate;
}

/**
 * Joins relations so that the largest streams past hash tables of the others. Each step takes the smallest relation
 * that an equality ties to those before it, which avoids cross products wherever the query allows.
 */
export function orderJoins(relations: readonly Plan[], conditions: readonly Expression[], estimate: Estimator): Plan {
  const sizes = new Map(relations.map((relation) => [relation, estimate(relation)]));
  const [largest, ...waiting] = relations.toSorted((a, b) => (sizes.get(b) as number) - (sizes.get(a) as number));
  let joined = largest;
  let pending = conditions;
  const decidableWith = (relation: Plan): Expression[] => {
    const names = namesOf([...joined.fields, ...relation.fields]);
    return pending.filter((condition) => readsOnly(condition, names));
  };
  const isTied = (relation: Plan): boolean =>
    decidableWith(relation).some((condition) => asEquality(condition, namesOf(relation.fields)));
  while (waiting.length > 0) {
    const [next] = waiting.splice(waiting.findLastIndex(isTied), 1);
    const used = decidableWith(next);
    pending = pending.filter((condition) => !used.includes(condition));
    joined = join('inner', joined, next, used);
  }
  return joined;
}
