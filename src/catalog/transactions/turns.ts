// A commit that must read the files of concurrent ones would never catch up with a steady stream of them, so it can
// have younger transactions wait. None waits for a younger one, which rules out a deadlock.

import type { Step } from '../store/store.ts';
import { openPins } from './activity.ts';
import { Recheck, type Txn } from './txn.ts';

/** Short, so that a holder that has died or stalled costs the others little. */
const TURN_MS = 1000;
const POLL_MS = 2;

/** Holds back younger transactions' commits to a pinned table, until `txn` ends or the turn is over. */
export function takeTurn(txn: Txn, tableId: number): Promise<void> {
  return txn.step((step) => txn.updatePin(step, tableId, { turn_at: step.now }));
}

export async function waitForTurns({ db, now }: Step, txn: Txn, tableId: number): Promise<void> {
  const older = (await openPins(db, tableId)).filter(({ id }) => id < txn.id);
  // The clock may have gone back.
  if (older.some(({ turn_at }) => turn_at !== null && Math.abs(now - turn_at) < TURN_MS)) {
    throw new Recheck(() => txn.context.clock.sleep(POLL_MS));
  }
}
