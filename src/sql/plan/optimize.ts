import { estimatorFor } from './order-joins.ts';
import { namesOf, type Plan } from './plan.ts';
import { pruneColumns } from './prune-columns.ts';
import { pushFilters } from './push-filters.ts';
import { shareSubexpressions } from './share-subexpressions.ts';

/** A plan that gives the same rows with less work. */
export async function optimize(plan: Plan): Promise<Plan> {
  const filtered = pushFilters(plan, await estimatorFor(plan));
  return shareSubexpressions(pruneColumns(filtered, namesOf(plan.fields)));
}
