// Many small file operations at once, but never so many that descriptors or memory run out.

import { type Job, runHere } from '../../formats/workers/job.ts';
import { runJobs, type ThreadOptions } from '../../formats/workers/pool.ts';
import { sumOf } from '../layout/group.ts';

const MOST_AT_ONCE = 16;
const SMALL_WORK_BYTES = 1 << 20;

/** Awaits everything before it reports the first failure, so that no work outlives the call. */
export async function settleAll<Output>(work: readonly Promise<Output>[]): Promise<Output[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** Yields the outputs in order, while the next few are already under way. */
export async function* mapAhead<Item, Output>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Output>,
): AsyncGenerator<Output> {
  const started: Promise<Output>[] = [];
  try {
    for (const item of items) {
      const output = work(item);
      // A failure surfaces when its turn comes.
      output.catch(() => {});
      if (started.push(output) === MOST_AT_ONCE) yield started.shift() as Promise<Output>;
    }
    while (started.length > 0) yield started.shift() as Promise<Output>;
  } finally {
    await Promise.allSettled(started);
  }
}

export async function mapConcurrently<Item, Output>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Output>,
): Promise<Output[]> {
  const outputs: Output[] = [];
  for await (const output of mapAhead(items, work)) outputs.push(output);
  return outputs;
}

/** As `runJobs`, but small jobs, which mostly wait for the disk, overlap on this thread. */
export function runFileJobs<Output>(jobs: readonly Job<Output>[], options?: ThreadOptions): Promise<Output[]> {
  return sumOf(jobs, (work) => work.bytes) < SMALL_WORK_BYTES ? mapConcurrently(jobs, runHere) : runJobs(jobs, options);
}
