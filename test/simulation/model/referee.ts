// Keeps the model in step. The catalog says only when a table gained a version: what that holds, and whether it was
// allowed, follows from the statements that the committing process was given.

import assert from 'node:assert/strict';
import type { Machine } from '../machine/machine.ts';
import type { Process } from '../machine/process.ts';
import { Draft, type ModelTable } from './model.ts';
import type { Statement } from './statements.ts';

/** Statements that a process is trying to commit. */
export interface Attempt {
  readonly statements: readonly Statement[];
  /** The id of the transaction. A lone statement takes another at each retry. */
  snapshotTick?: number;
  /** Set once it has made a version. */
  outcome?: { readonly rowsChanged: number; readonly isReportedFailed: boolean };
}

interface Activity {
  readonly id: number;
  readonly owner: string;
  readonly purpose: string;
}

interface NewestVersion {
  readonly name: string;
  readonly version: number;
  readonly tick: number;
  readonly write_id: number;
}

/** The drafts after the statements, and how many rows the last one changed. */
export function replay(
  statements: readonly Statement[],
  tick: number,
): { drafts: Map<ModelTable, Draft>; rowsChanged: number } {
  const drafts = new Map<ModelTable, Draft>();
  let rowsChanged = 0;
  for (const { table, apply } of statements) {
    const draft = drafts.get(table) ?? new Draft(table, tick);
    drafts.set(table, draft);
    rowsChanged = apply(draft);
  }
  return { drafts, rowsChanged };
}

export class Referee {
  readonly tables: readonly ModelTable[];
  readonly attempts = new Map<Process, Attempt>();
  /** By table, the write ids that committed. */
  readonly writeIds: ReadonlyMap<ModelTable, number[]>;
  readonly #machine: Machine;
  #open: Activity[] = [];

  constructor(machine: Machine, tables: readonly ModelTable[]) {
    this.#machine = machine;
    this.tables = tables;
    this.writeIds = new Map(tables.map((table) => [table, []]));
    machine.onDurableWrite = (process, isReportedFailed) =>
      this.#observe(process, isReportedFailed).catch(machine.fail);
  }

  async #observe(process: Process, isReportedFailed: boolean): Promise<void> {
    const { catalog } = this.#machine;
    const newest = await catalog.select<NewestVersion>(
      'select name, tables.version, tick, write_id from tables join versions on table_id = id and versions.version = tables.version',
    );
    const advanced = new Map<ModelTable, NewestVersion>();
    for (const row of newest) {
      const table = this.tables.find(({ shape }) => shape.name === row.name) as ModelTable;
      if (table.latest < 0) table.versions.push({ rows: [], tick: row.tick, timeMs: this.#machine.scheduler.now() });
      if (row.version !== table.latest) advanced.set(table, row);
    }
    if (advanced.size > 0) this.#commit(process, advanced, isReportedFailed);

    const before = this.#open;
    this.#open = await catalog.select("select id, owner, purpose from transactions where state = 'open' order by id");
    const own = this.#open.findLast(({ owner }) => owner === process.name);
    if (own?.purpose === 'write') this.#noteSnapshot(process, own.id);
    if (own?.purpose === 'cleaning') this.#noteCleaning();
    if (before.some(({ purpose }) => purpose === 'compaction')) await this.#noteCompaction();
  }

  #commit(process: Process, advanced: ReadonlyMap<ModelTable, NewestVersion>, isReportedFailed: boolean): void {
    const { trace, scheduler } = this.#machine;
    const attempt = this.attempts.get(process);
    assert(attempt?.snapshotTick && !attempt.outcome, 'a version appeared that nobody was committing');
    const { drafts, rowsChanged } = replay(attempt.statements, attempt.snapshotTick);
    for (const [table, draft] of drafts) {
      assert(advanced.has(table) || !draft.isChanged, `a commit left out its changes to ${table.shape.name}`);
    }
    for (const [table, { version, tick, write_id }] of advanced) {
      const draft = drafts.get(table);
      assert(
        draft && version === table.latest + 1,
        `${table.shape.name} went from version ${table.latest} to ${version}`,
      );
      draft.commit(tick, scheduler.now());
      process.log(`commits version ${version} of ${table.shape.name}`);
      const writeIds = this.writeIds.get(table) as number[];
      if (writeIds.some((earlier) => earlier > write_id)) trace.reach('commit out of write id order');
      writeIds.push(write_id);
    }
    if (advanced.size > 1) trace.reach('commit to two tables');
    attempt.outcome = { rowsChanged, isReportedFailed };
  }

  #noteSnapshot(process: Process, tick: number): void {
    const attempt = this.attempts.get(process);
    if (!attempt || tick <= (attempt.snapshotTick ?? 0)) return;
    if (attempt.snapshotTick) this.#machine.trace.reach('statement retried');
    attempt.snapshotTick = tick;
  }

  #isOpen(purpose: string): boolean {
    return this.#open.some((activity) => activity.purpose === purpose);
  }

  #noteCleaning(): void {
    if (this.#isOpen('read')) this.#machine.trace.reach('cleaning beside a reader');
    if (this.#isOpen('write')) this.#machine.trace.reach('cleaning beside a writer');
  }

  async #noteCompaction(): Promise<void> {
    const { catalog, trace } = this.#machine;
    const [done] = await catalog.select<{ kind: 'minor' | 'major' | 'rebalance' }>(
      'select kind from compactions join ticks on commit_tick = tick',
    );
    if (!done) return;
    trace.reach(`${done.kind} compaction`);
    if (this.#isOpen('read')) trace.reach('compaction beside a reader');
    if (this.#isOpen('write')) trace.reach('compaction beside a writer');
    if (this.#isOpen('compaction')) trace.reach('compaction beside a compaction');
  }
}
