import { isVolatile } from '../../formats/expression/analyze.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { namesOf, type Plan, readsOnly, substitute } from './plan.ts';

export interface PartitionFilter {
  readonly scan: Plan;
  /** Over the table's partition columns. */
  readonly condition: Expression;
}

/** What a condition on a plan's rows demands of the partitions of a scan below it, if anything. */
export function partitionFilter(plan: Plan, condition: Expression): PartitionFilter | undefined {
  switch (plan.kind) {
    case 'scan': {
      const decides = readsOnly(condition, namesOf(plan.table.definition.partitionColumns)) && !isVolatile(condition);
      return decides ? { scan: plan, condition } : undefined;
    }
    case 'filter':
      return partitionFilter(plan.input, condition);
    case 'project':
      return partitionFilter(plan.input, substitute(condition, plan.outputs));
    case 'join': {
      const neverPadsLeft = ['inner', 'left', 'mark', 'single'].includes(plan.type);
      return neverPadsLeft && readsOnly(condition, namesOf(plan.left.fields))
        ? partitionFilter(plan.left, condition)
        : undefined;
    }
    default:
      return undefined;
  }
}
