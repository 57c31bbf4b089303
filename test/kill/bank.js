// A bank whose right state can be worked out from any snapshot. Each writer makes a fixed series of transfers, and
// counts them in a row of its own in the same commit, so the counts say what every balance must be.
// This is JavaScript over the built package, so that a process is soon at work again after a kill.

import { deepStrictEqual, ok, strictEqual } from 'node:assert';
import { createHash } from 'node:crypto';
import { openWarehouse } from 'skep';

export const WRITERS = Array.from({ length: 8 }, (_, writer) => writer);
/** Short, so that the dead are soon aborted and cleaned up after, and a slow writer is sometimes fenced off. */
export const TIMEOUT_MS = 4000;
const ACCOUNTS = 128;
const OPENING_BALANCE = 1000;

export const openBank = (path, options) =>
  openWarehouse(path, { transactionTimeoutMs: TIMEOUT_MS, retentionMs: 500, ...options });

/** The id of the row that holds a writer's count, and no money. */
export const counterOf = (writer) => ACCOUNTS + writer;

export function transferOf(writer, number) {
  const [from, distance, amount, form] = createHash('md5').update(`${writer} ${number}`).digest();
  return {
    from: from % ACCOUNTS,
    to: (from + 1 + (distance % (ACCOUNTS - 1))) % ACCOUNTS,
    amount: 1 + amount,
    form: ['transaction', 'transaction', 'update', 'merge'][form % 4],
  };
}

export async function createBank(warehouse) {
  await warehouse.createTable('ledger', { schema: 'writer INT, number INT', transactional: true });
  const accounts = await warehouse.createTable('accounts', {
    schema: 'id INT, balance INT, transfers INT',
    partitionBy: 'branch INT',
    bucketing: { columns: ['id'], count: 2 },
    transactional: true,
  });
  await accounts.insert(accountsAfter(WRITERS.map(() => 0)).map((row) => ({ ...row, branch: row.id % 2 })));
}

function* transfersUpTo(counts) {
  for (const writer of WRITERS) {
    for (let number = 1; number <= counts[writer]; number++) yield { writer, number, ...transferOf(writer, number) };
  }
}

function accountsAfter(counts) {
  const accounts = Array.from({ length: ACCOUNTS }, (_, id) => ({ id, balance: OPENING_BALANCE, transfers: 0 }));
  for (const { from, to, amount } of transfersUpTo(counts)) {
    accounts[from].balance -= amount;
    accounts[to].balance += amount;
  }
  return [...accounts, ...WRITERS.map((writer) => ({ id: counterOf(writer), balance: 0, transfers: counts[writer] }))];
}

function ledgerAfter(counts) {
  const entered = [...transfersUpTo(counts)].filter(({ form }) => form === 'transaction');
  return entered.map(({ writer, number }) => ({ writer, number }));
}

/** Throws unless one snapshot of both tables is exact and has all that was acknowledged. Gives each writer's count. */
export async function audit(warehouse, acknowledged) {
  const [accounts, ledger] = await warehouse.transaction(async (transaction) => [
    await (await transaction.openTable('accounts')).scan({ columns: ['id', 'balance', 'transfers'] }).toArray(),
    await (await transaction.openTable('ledger')).scan().toArray(),
  ]);
  accounts.sort((a, b) => a.id - b.id);
  ledger.sort((a, b) => a.writer - b.writer || a.number - b.number);
  const total = accounts.reduce((sum, { balance }) => sum + balance, 0);
  strictEqual(total, ACCOUNTS * OPENING_BALANCE, 'the total changed');
  const counts = accounts.slice(ACCOUNTS).map(({ transfers }) => transfers);
  for (const writer of WRITERS) ok(counts[writer] >= acknowledged[writer], `writer ${writer} lost a transfer`);
  deepStrictEqual(accounts, accountsAfter(counts));
  deepStrictEqual(ledger, ledgerAfter(counts));
  return counts;
}

/** Gives undefined after a conflict or a time-out, which are in order here. Any other failure fails the test. */
export function unlessCrossed(work) {
  return work.catch((error) => (['CONFLICT', 'ABORTED'].includes(error.code) ? undefined : Promise.reject(error)));
}
