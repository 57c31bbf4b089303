// Hash aggregation in two steps: each split to states for its own groups, and all the states to results.

import { Arena } from '../../formats/batch/arena.ts';
import { Batch } from '../../formats/batch/batch.ts';
import type { Column } from '../../formats/batch/column.ts';
import { evaluateAll } from '../../formats/expression/evaluate.ts';
import type { Split } from '../../formats/files/scan.ts';
import { KeyTable } from '../../formats/keys/key-table.ts';
import type { Accumulator, Grouped } from '../functions/accumulator.ts';
import { createAccumulator } from '../functions/aggregates.ts';
import { fieldOf, type PlanOf } from '../plan/plan.ts';
import type { Execution } from './execution.ts';
import { withinMemory } from './memory.ts';
import { constantRows } from './row-operators.ts';
import { type Batches, inPieces, stage } from './stage.ts';

type Aggregating = Omit<PlanOf<'aggregate'>, 'kind' | 'input'> & {
  readonly takes: 'rows' | 'states';
  readonly gives: 'states' | 'results';
};

class GroupTable {
  readonly #options: Aggregating;
  readonly #keys: KeyTable | undefined;
  readonly #accumulators: Accumulator[];

  constructor(options: Aggregating) {
    this.#options = options;
    this.#keys = options.keys.length > 0 ? new KeyTable(options.keys.map(({ value }) => value.type)) : undefined;
    this.#accumulators = options.calls.map(createAccumulator);
  }

  addRows(batch: Batch): void {
    const { keys, calls } = this.#options;
    const columns = evaluateAll([...keys.map(({ value }) => value), ...calls.flatMap(({ args }) => args)], batch);
    const groups = this.groupsOf(columns.splice(0, keys.length), batch);
    for (const [index, { args }] of calls.entries())
      this.#accumulators[index].add(groups, columns.splice(0, args.length), batch.arena);
  }

  addStates(batch: Batch): void {
    const keyCount = this.#options.keys.length;
    const groups = this.groupsOf(batch.columns.slice(0, keyCount), batch);
    for (const [index, accumulator] of this.#accumulators.entries())
      accumulator.merge(groups, batch.columns[keyCount + index], batch.arena);
  }

  groupsOf(keys: readonly Column[], { arena, numRows }: Batch): Grouped {
    return { ids: this.#keys?.insert(keys, arena) ?? arena.int32(numRows).fill(0), count: this.#size };
  }

  toBatch(): Batch {
    const arena = new Arena();
    const read = this.#options.gives === 'states' ? 'state' : 'result';
    const columns = [
      ...(this.#keys?.keys(arena) ?? []),
      ...this.#accumulators.map((accumulator) => accumulator[read](this.#size, arena)),
    ];
    const fields = this.#options.fields.map(({ name }, index) => ({ name, type: columns[index].type }));
    return new Batch({ fields }, columns, { arena, numRows: this.#size });
  }

  free(): void {
    this.#keys?.free();
    for (const accumulator of this.#accumulators) accumulator.free?.();
  }

  get #size(): number {
    return this.#keys?.size ?? 1;
  }
}

export async function* aggregateRows(input: Batches, options: Aggregating): Batches {
  const table = new GroupTable(options);
  let result: Batch;
  try {
    for await (const batch of withinMemory(input, 'the groups of this aggregation')) {
      if (options.takes === 'rows') table.addRows(batch);
      else table.addStates(batch);
      batch.release();
    }
    if (options.gives === 'results' && options.fixedGroups.length > 0) {
      const fixed = constantRows({ fields: options.keys.map(fieldOf) }, options.fixedGroups);
      table.groupsOf(fixed.columns, fixed);
    }
    result = table.toBatch();
  } finally {
    table.free();
  }
  yield* inPieces(result);
}

export function aggregated(
  execution: Execution,
  splits: readonly Split[],
  { fields, keys, calls, fixedGroups }: PlanOf<'aggregate'>,
): Split[] {
  const step = (input: readonly Split[], takes: Aggregating['takes'], gives: Aggregating['gives']): Split[] =>
    stage(input, import.meta.url, aggregateRows, { fields, keys, calls, fixedGroups, takes, gives });
  if (!execution.runsInParallel(splits)) return step(execution.gather(splits), 'rows', 'results');
  return step(execution.gather(step(splits, 'rows', 'states')), 'states', 'results');
}
