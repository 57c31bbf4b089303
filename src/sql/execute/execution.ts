import { setImmediate as nextTurn } from 'node:timers/promises';
import type { UnparsedFields } from '../../formats/batch/batch.ts';
import { and } from '../../formats/expression/build.ts';
import { Scan, type ScanPlan, type Split } from '../../formats/files/scan.ts';
import { streamJobs, type ThreadOptions, worthThreads } from '../../formats/workers/pool.ts';
import { optimize } from '../plan/optimize.ts';
import { columnOf, type Plan, type PlanOf } from '../plan/plan.ts';
import type { PartitionFilter } from '../plan/prune-partitions.ts';
import { aggregated } from './aggregate.ts';
import { joined } from './join.ts';
import { constantRows, expanded, filtered, limited, projected, widened } from './row-operators.ts';
import { sorted } from './sort.ts';
import { type Batches, inPieces, localSplit, withUnparsed } from './stage.ts';
import { unnested } from './unnest.ts';
import { windowed } from './window.ts';

const BATCHES_PER_TURN = 16;

export interface ExecutionOptions extends ThreadOptions {
  /** The files that scripts may use. */
  readonly resources?: readonly string[];
  /** Told of unparsed fields in rows that were gathered. The result's batches carry the rest. */
  readonly onUnparsed: (unparsed: UnparsedFields) => void;
}

/** One run of a plan. */
export class Execution {
  readonly options: ExecutionOptions;
  /** What joins have learned about the scans below them. */
  readonly partitionFilters: PartitionFilter[] = [];
  readonly #open: ScanPlan[] = [];
  #batchesRead = 0;

  constructor(options: ExecutionOptions) {
    this.options = options;
  }

  /** Splits that give the plan's rows when read in order. Only the first `most` rows will be read. */
  async splitsOf(plan: Plan, most = Number.POSITIVE_INFINITY): Promise<readonly Split[]> {
    switch (plan.kind) {
      case 'scan':
        return this.#scan(plan);
      case 'given':
        return this.#splitsOfScan(plan.scan);
      case 'values':
        return [
          localSplit(async function* () {
            yield* inPieces(constantRows(plan, plan.rows));
          }),
        ];
      case 'filter':
        return filtered(await this.splitsOf(plan.input), plan);
      case 'project':
        return projected(await this.splitsOf(plan.input, most), plan.outputs);
      case 'expand':
        return expanded(await this.splitsOf(plan.input), plan);
      case 'unnest':
        return unnested(await this.splitsOf(plan.input), plan);
      case 'aggregate':
        return aggregated(this, await this.splitsOf(plan.input), plan);
      case 'window':
        return windowed(this.gather(await this.splitsOf(plan.input)), plan);
      case 'sort':
        return sorted(this, await this.splitsOf(plan.input), plan, most);
      case 'limit':
        return this.#limit(plan);
      case 'join':
        return joined(this, plan);
      case 'union':
        return this.#union(plan);
      case 'transform': {
        const [{ transformRows }, input] = [await import('./transform.ts'), await this.splitsOf(plan.input)];
        return [localSplit(() => transformRows(this, this.read(input), plan))];
      }
    }
  }

  runsInParallel(splits: readonly Split[]): boolean {
    const bytes = splits.reduce((sum, split) => sum + split.bytes, 0);
    return splits.length > 1 && worthThreads(bytes, this.options) && !splits.some(({ inline }) => inline);
  }

  /** Runs splits on the pool, and gives their rows in order on this thread. */
  async *read(splits: readonly Split[]): Batches {
    const { threads, signal, onUnparsed } = this.options;
    for await (const batch of streamJobs(splits, { threads, signal })) {
      if (batch.unparsed) onUnparsed(batch.unparsed);
      if (batch.numRows > 0) yield withUnparsed(batch, undefined);
      else batch.release();
      // Work on this thread may never wait for anything, and a signal can only fire when the event loop turns.
      if (++this.#batchesRead % BATCHES_PER_TURN === 0) await nextTurn();
    }
  }

  /** One split of all the rows, for an operator that must see them all. */
  gather(splits: readonly Split[]): Split[] {
    return [localSplit(() => this.read(splits))];
  }

  async close(): Promise<void> {
    for (const plan of this.#open.splice(0)) await plan.close?.();
  }

  async #splitsOfScan(scan: Scan): Promise<readonly Split[]> {
    const plan = await scan.plan();
    this.#open.push(plan);
    return plan.splits;
  }

  async #scan(plan: PlanOf<'scan'>): Promise<readonly Split[]> {
    const learned = this.partitionFilters.filter(({ scan }) => scan === plan).map(({ condition }) => condition);
    const where = learned.length > 0 ? and(learned.concat(plan.filter ?? [])) : plan.filter;
    const columns = plan.paths ?? plan.fields.map(({ name }) => name);
    const splits = await this.#splitsOfScan(plan.table.scan({ columns, where }));
    return plan.paths ? widened(splits, plan) : splits;
  }

  async #limit({ input, fields, count, offset }: Extract<Plan, { kind: 'limit' }>): Promise<Split[]> {
    if (count === 0) return [];
    const [first, ...others] = limited(await this.splitsOf(input, offset + count), {
      fields,
      count: offset + count,
      offset: 0,
    });
    // The first split is usually enough, so it is tried before any thread is started.
    const inTurn = this.gather([...this.gather(first ? [first] : []), ...this.gather(others)]);
    return limited(inTurn, { fields, count, offset });
  }

  async #union({ fields, inputs }: Extract<Plan, { kind: 'union' }>): Promise<Split[]> {
    const parts: Split[][] = [];
    for (const input of inputs) {
      parts.push(
        projected(
          await this.splitsOf(input),
          fields.map(({ name }, index) => ({ name, value: columnOf(input.fields[index]) })),
        ),
      );
    }
    return parts.flat();
  }
}

/** A plan's rows as a scan, whose splits a writer may run in its own jobs. `names` are those of its columns. */
export function scanOf(plan: Plan, names: readonly string[], options: ExecutionOptions): Scan {
  const outputs = plan.fields.map((field, index) => ({ name: names[index], value: columnOf(field) }));
  const start = async (): Promise<ScanPlan> => {
    const execution = new Execution(options);
    try {
      return {
        splits: projected(await execution.splitsOf(await optimize(plan)), outputs),
        close: () => execution.close(),
      };
    } catch (error) {
      await execution.close();
      throw error;
    }
  };
  const fields = outputs.map(({ name, value }) => ({ name, type: value.type }));
  return new Scan({ fields }, start, { threads: options.threads, signal: options.signal });
}
