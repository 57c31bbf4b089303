import type { Batch } from '../../formats/batch/batch.ts';
import { evaluate } from '../../formats/expression/evaluate.ts';
import { BATCH_ROWS } from '../../formats/files/format.ts';
import type { Split } from '../../formats/files/scan.ts';
import { sortRows } from '../../formats/keys/sort.ts';
import type { PlanOf, SortKey } from '../plan/plan.ts';
import type { Execution } from './execution.ts';
import { withinMemory } from './memory.ts';
import { type Batches, joinBatches, type Shape, shaped, stage } from './stage.ts';

type Sorting = Shape & { readonly keys: readonly SortKey[]; readonly most: number };

export function orderOf(batch: Batch, keys: readonly SortKey[]): Int32Array {
  return sortRows(
    keys.map(({ value, ...direction }) => ({ ...direction, column: evaluate(value, batch) })),
    batch.arena,
  );
}

/** Gives the first `most` rows in order. When that is few, it never holds many more. */
export async function* sortBatches(input: Batches, options: Sorting): Batches {
  const { keys, most } = options;
  let held: Batch[] = [];
  let heldRows = 0;
  for await (const batch of withinMemory(input, 'the rows to sort')) {
    held.push(batch);
    heldRows += batch.numRows;
    if (heldRows < 2 * most + BATCH_ROWS / 2) continue;
    const all = joinBatches(held);
    held = [all.take(orderOf(all, keys).subarray(0, most))];
    heldRows = most;
    all.release();
  }
  if (held.length === 0) return;
  const all = joinBatches(held);
  const order = orderOf(all, keys).subarray(0, most);
  const wanted = shaped(all, options);
  for (let start = 0; start < order.length; start += BATCH_ROWS)
    yield wanted.take(order.subarray(start, start + BATCH_ROWS));
  all.release();
}

/** `most` is how many rows a LIMIT above will read. */
export function sorted(
  execution: Execution,
  splits: readonly Split[],
  { fields, keys, input }: PlanOf<'sort'>,
  most: number,
): Split[] {
  const trimsEach = Number.isFinite(most) && execution.runsInParallel(splits);
  const trimmed = trimsEach
    ? stage(splits, import.meta.url, sortBatches, { fields: input.fields, keys, most })
    : splits;
  return stage(execution.gather(trimmed), import.meta.url, sortBatches, { fields, keys, most });
}
