import { BIGINT } from '../../formats/batch/types.ts';
import { literal } from '../../formats/expression/build.ts';
import { mapInputs, operatorsOf, type Plan, type PlanOf } from './plan.ts';

function wholeTable(plan: Plan): PlanOf<'scan'> | undefined {
  if (plan.kind === 'project') return wholeTable(plan.input);
  return plan.kind === 'scan' && !plan.filter ? plan : undefined;
}

async function knownCount(plan: Plan): Promise<Plan | undefined> {
  if (plan.kind !== 'aggregate' || plan.keys.length > 0) return undefined;
  if (!plan.calls.every((call) => call.function === 'count' && call.args.length === 0)) return undefined;
  const table = wholeTable(plan.input)?.table;
  const numRows = table?.definition.transactional ? (await table.size()).numRows : undefined;
  if (numRows === undefined) return undefined;
  return { kind: 'values', fields: plan.fields, rows: [plan.fields.map(() => literal(BIGINT, BigInt(numRows)))] };
}

/** Answers `count(*)` of a whole table from the catalog, where that knows it exactly. */
export async function withKnownCounts(root: Plan): Promise<Plan> {
  const answers = new Map<Plan, Plan | undefined>();
  for (const operator of operatorsOf(root)) answers.set(operator, await knownCount(operator));
  const answered = (plan: Plan): Plan => answers.get(plan) ?? mapInputs(plan, answered);
  return answered(root);
}
