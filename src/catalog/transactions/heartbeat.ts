import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { Clock } from '../clock.ts';
import type { Store } from '../store/store.ts';

/** Keeps a warehouse's transactions from timing out. It never revives one that has. */
export interface Heartbeat {
  /** Does nothing after the first call. */
  start(): void;
  stop(): Promise<void>;
}

const BEATS_PER_TIMEOUT = 4;

// Plain JavaScript that loads nothing until its first beat, so that a short-lived process pays little for it.
const THREAD_SOURCE = `
const { driver, path, beat, intervalMs } = process.getBuiltinModule('node:worker_threads').workerData;
setInterval(() => {
  let database;
  try {
    const { DatabaseSync } = process.getBuiltinModule('node:module').createRequire(driver)(driver);
    database = new DatabaseSync(path, { timeout: intervalMs });
    database.exec('pragma synchronous = normal; begin immediate');
    database.exec(beat.replaceAll(':now', Date.now()));
  } catch {
    // The next beat tries again.
  } finally {
    database?.close();
  }
}, intervalMs);`;

/** Beats on a thread of its own, so that a caller who blocks theirs does not stop it. */
export function threadHeartbeat(path: string, owner: string, timeoutMs: number): Heartbeat {
  let worker: Worker | undefined;
  return {
    start() {
      if (worker) return;
      const driver = createRequire(import.meta.url).resolve('@photostructure/sqlite');
      // A prepared statement would keep the beat's connection open. The owner has only letters and digits.
      const beat = `update transactions set heartbeat_at = :now
        where owner = '${owner}' and state = 'open' and heartbeat_at + timeout_ms > :now; commit`;
      const workerData = { driver, path, beat, intervalMs: Math.ceil(timeoutMs / BEATS_PER_TIMEOUT) };
      worker = new Worker(THREAD_SOURCE, { eval: true, execArgv: [], workerData });
      worker.unref();
    },
    async stop() {
      await worker?.terminate();
    },
  };
}

export function timerHeartbeat(store: Store, clock: Clock, owner: string, timeoutMs: number): Heartbeat {
  const stopping = new AbortController();
  const beat = (): Promise<unknown> =>
    store.write(
      ({ db, now }) =>
        db
          .updateTable('transactions')
          .set({ heartbeat_at: now })
          .where('owner', '=', owner)
          .where('state', '=', 'open')
          .where('heartbeat_at', '>', now - timeoutMs)
          .execute(),
      'volatile',
    );
  const run = async (): Promise<void> => {
    for (;;) {
      await clock.sleep(Math.ceil(timeoutMs / BEATS_PER_TIMEOUT), { background: true, signal: stopping.signal });
      if (stopping.signal.aborted) return;
      // The next beat tries again.
      await beat().catch(() => {});
    }
  };
  let isStarted = false;
  return {
    start() {
      if (!isStarted) void run();
      isStarted = true;
    },
    async stop() {
      stopping.abort();
    },
  };
}
