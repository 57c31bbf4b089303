import type { Table } from '../../catalog/index.ts';
import { conjuncts } from '../../formats/expression/analyze.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { inputsOf, operatorsOf, type Plan } from './plan.ts';

/** Guesses, for want of column statistics. */
const SHARE_PASSING_AN_EQUALITY = 0.1;
const SHARE_PASSING_A_CONDITION = 0.4;
const LEAST_SHARE_PASSING = 0.02;
const SHARE_LEFT_BY_GROUPING = 0.1;
const BYTES_PER_ROW = 32;

export interface Estimate {
  readonly rows: number;
  /** How many there would be without any filter. */
  readonly unfilteredRows: number;
}

/** Roughly how many rows a plan gives. */
export type Estimator = (plan: Plan) => Estimate;

function exactly(rows: number): Estimate {
  return { rows, unfilteredRows: rows };
}

function filtered({ rows, unfilteredRows }: Estimate, condition: Expression | undefined): Estimate {
  const share = (condition ? conjuncts(condition) : [])
    .map((part) => (part.kind === 'call' && part.name === '=' ? SHARE_PASSING_AN_EQUALITY : SHARE_PASSING_A_CONDITION))
    .reduce((product, factor) => product * factor, 1);
  return { rows: rows * Math.max(share, LEAST_SHARE_PASSING), unfilteredRows };
}

/** Each row of the larger table is taken to have one partner, unless a filter has removed that. */
function joinedByKey([left, right]: readonly Estimate[]): Estimate {
  const [fewer, more] = [left.unfilteredRows, right.unfilteredRows].sort((a, b) => a - b);
  return { rows: (left.rows * right.rows) / Math.max(fewer, 1), unfilteredRows: more };
}

/** Asks the catalog for the sizes of the tables that are joined. */
export async function estimatorFor(root: Plan): Promise<Estimator> {
  const operators = operatorsOf(root);
  const tableRows = new Map<Table, number>();
  for (const operator of operators.some(({ kind }) => kind === 'join') ? operators : []) {
    if (operator.kind !== 'scan') continue;
    const { numRows, bytes } = await operator.table.size();
    tableRows.set(operator.table, numRows ?? bytes / BYTES_PER_ROW);
  }
  const estimate = (plan: Plan): Estimate => {
    const inputs = inputsOf(plan).map(estimate);
    const rows = inputs.map((input) => input.rows);
    switch (plan.kind) {
      case 'scan':
        return filtered(exactly(tableRows.get(plan.table) ?? 0), plan.filter);
      case 'values':
        return exactly(plan.rows.length);
      case 'filter':
        return filtered(inputs[0], plan.condition);
      case 'aggregate':
        return exactly(plan.keys.length === 0 ? 1 : rows[0] * SHARE_LEFT_BY_GROUPING);
      case 'limit':
        return exactly(Math.min(rows[0], plan.count));
      case 'union':
        return exactly(rows.reduce((sum, part) => sum + part, 0));
      case 'join':
        if (plan.type === 'inner') return joinedByKey(inputs);
        if (plan.type === 'mark' || plan.type === 'single') return inputs[0];
        return plan.type === 'right mark' ? inputs[1] : exactly(Math.max(...rows));
      default:
        return inputs[0] ?? exactly(1);
    }
  };
  return estimate;
}
