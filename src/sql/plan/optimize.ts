import { estimatorFor } from './order-joins.ts';
import { namesOf, type Plan } from './plan.ts';
import { pruneColumns } from './prune-columns.ts';
import { pushFilters } from './push-filters.ts';

/** A plan that gives the same rows with less work. */
export async function optimize(plan: Plan): Promise<Plan> {
  return pruneColumns(pushFilters(plan, await estimatorFor(plan)), namesOf(plan.fields));
}
