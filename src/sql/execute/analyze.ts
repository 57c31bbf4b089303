import type { Split } from '../../formats/files/scan.ts';
import { explain } from '../plan/explain.ts';
import type { Plan } from '../plan/plan.ts';
import { Execution, type ExecutionOptions } from './execution.ts';
import { type Batches, type Shape, stage } from './stage.ts';

type Counting = Shape & { readonly rows: BigInt64Array };

export async function* countRows(input: Batches, { rows }: Counting): Batches {
  for await (const batch of input) {
    Atomics.add(rows, 0, BigInt(batch.numRows));
    yield batch;
  }
}

/** A run that counts the rows of each operator, on whichever thread they are made. */
class CountingExecution extends Execution {
  readonly #counts = new Map<Plan, BigInt64Array>();

  override async splitsOf(plan: Plan, most?: number): Promise<readonly Split[]> {
    const rows = new BigInt64Array(new SharedArrayBuffer(BigInt64Array.BYTES_PER_ELEMENT));
    this.#counts.set(plan, rows);
    return stage(await super.splitsOf(plan, most), import.meta.url, countRows, { fields: plan.fields, rows });
  }

  rowsOf(plan: Plan): bigint {
    return this.#counts.get(plan)?.[0] ?? 0n;
  }
}

/** Runs an optimized plan, and explains it with the rows that each operator gave. */
export async function analyze(plan: Plan, options: ExecutionOptions): Promise<string[]> {
  const execution = new CountingExecution(options);
  try {
    for await (const batch of execution.read(await execution.splitsOf(plan))) batch.release();
  } finally {
    await execution.close();
  }
  return explain(plan, (operator) => ` [${execution.rowsOf(operator)} rows]`);
}
