// Removing what transactions left behind. Their records stay until their files are gone.

import { groupBy } from '../../acid/layout/group.ts';
import type { Context } from '../context.ts';
import { findTableById, type StoredTable } from '../definitions/stored-table.ts';
import type { Db, TransactionRow } from '../store/rows.ts';
import { forgetTransaction, type OwnedPin, pinsOn } from '../transactions/activity.ts';
import { recoverMoves } from '../transactions/moves.ts';
import { checkNotHalted, type FoundEntry, inspectOnce, walkTable, workOf } from './folders.ts';

/** A directory that came back after a power cut, with its record gone, could pass for committed with other engines. */
export async function removeLastingly(
  { storage }: Context,
  entries: readonly Pick<FoundEntry, 'path' | 'folder'>[],
): Promise<void> {
  for (const [folder, inside] of groupBy(entries, (entry) => entry.folder)) {
    for (const { path } of inside) await storage.remove(path);
    if (await storage.stat(folder)) await storage.syncDirectory(folder);
  }
}

async function endedPins(db: Db, tableId?: number): Promise<OwnedPin[]> {
  return (await pinsOn(db, tableId)).filter(({ state }) => state !== 'open');
}

/** Removes from one table the work of the transactions that have ended. Says whether it could. */
export async function sweepTable(context: Context, table: StoredTable): Promise<boolean> {
  const pins = await context.store.read((db) => endedPins(db, table.id));
  if (table.definition.view || pins.every(({ purpose }) => purpose === 'read')) return true;
  if (!(await recoverMoves(context, table.id))) return false;
  if (table.definition.transactional && table.version >= 0) {
    checkNotHalted(table);
    await inspectOnce(context, table);
  }
  const isGarbage = workOf(pins);
  await removeLastingly(
    context,
    (await walkTable(context, table)).filter(({ name }) => isGarbage(name)),
  );
  return true;
}

/** An owner that was cut off may write until it notices, so its files are looked for again after a second time-out. */
function isSettled(row: TransactionRow, now: number): boolean {
  return row.owner === null || row.purpose === 'read' || now >= row.heartbeat_at + 2 * row.timeout_ms;
}

/** Gives the failures, after sweeping all that it can. */
export async function sweepEnded(context: Context): Promise<unknown[]> {
  const now = context.clock.now();
  const { ended, pins } = await context.store.read(async (db) => ({
    ended: await db.selectFrom('transactions').selectAll().where('state', '!=', 'open').execute(),
    pins: await endedPins(db),
  }));
  const due = new Map(ended.filter((row) => row.state !== 'swept' || isSettled(row, now)).map((row) => [row.id, row]));
  const failures: unknown[] = [];
  for (const [tableId, onTable] of groupBy(
    pins.filter((pin) => due.has(pin.transaction_id)),
    (pin) => pin.table_id,
  )) {
    const table = await context.store.read((db) => findTableById(db, tableId));
    const isSwept = !table || (await sweepTable(context, table).catch((error) => void failures.push(error)));
    if (!isSwept) for (const pin of onTable) due.delete(pin.transaction_id);
  }
  if (due.size === 0) return failures;
  await context.store.write(async ({ db }) => {
    for (const row of due.values()) {
      if (isSettled(row, now)) await forgetTransaction(db, row.id);
      else await db.updateTable('transactions').set({ state: 'swept' }).where('id', '=', row.id).execute();
    }
  }, 'volatile');
  return failures;
}
