// What the tables must hold: lists of rows, one for each version. It knows nothing of files, write ids or compaction.

import assert from 'node:assert/strict';

/** The object is the row's identity: an update makes another. In an unpartitioned table `p` is an ordinary column. */
export type Row = Readonly<{ k: number; v: number; p: string }>;

export interface Shape {
  readonly name: string;
  readonly isInsertOnly: boolean;
  readonly isPartitioned: boolean;
  readonly isBucketed: boolean;
}

interface Version {
  readonly rows: readonly Row[];
  /** Its place among the catalog's writes. A transaction sees the versions up to its id. */
  readonly tick: number;
  readonly timeMs: number;
}

export function without(rows: readonly Row[], others: readonly Row[]): Row[] {
  return rows.filter((row) => !others.includes(row));
}

/** In a form that compares as a multiset. */
export function listed(rows: readonly Readonly<Record<string, unknown>>[]): string {
  return rows
    .map(({ k, v, p }) => `${p}/${k}=${v}`)
    .sort()
    .join(' ');
}

export class ModelTable {
  readonly shape: Shape;
  readonly versions: Version[] = [];
  /** Of the table's one producer. */
  lastSequence = -1;

  constructor(shape: Shape) {
    this.shape = shape;
  }

  get latest(): number {
    return this.versions.length - 1;
  }

  partitionOf(row: Row): string {
    return this.shape.isPartitioned ? row.p : '';
  }

  versionAt(tick: number): number {
    return this.versions.findLastIndex((version) => version.tick <= tick);
  }

  /** Whether a version had been replaced by `cutoffMs`. */
  mayHaveExpired(version: number, cutoffMs: number): boolean {
    return this.versions.slice(version + 1).some(({ timeMs }) => timeMs <= cutoffMs);
  }
}

/** One transaction's view of one table. */
export class Draft {
  readonly table: ModelTable;
  readonly #snapshot: readonly Row[];
  /** The keys that a MERGE inserted because it found no row with them. */
  readonly unmatchedKeys = new Set<number>();
  #isReplaced: (row: Row) => boolean = () => false;
  rows: readonly Row[];
  lastSequence: number;

  constructor(table: ModelTable, tick: number) {
    this.table = table;
    this.#snapshot = table.versions[table.versionAt(tick)].rows;
    this.rows = this.#snapshot;
    this.lastSequence = table.lastSequence;
  }

  get isChanged(): boolean {
    return this.rows.length !== this.#snapshot.length || without(this.rows, this.#snapshot).length > 0;
  }

  /** Gives how many rows were added. */
  insert(rows: readonly Row[]): number {
    this.rows = [...this.rows, ...rows.map((row) => ({ ...row }))];
    return rows.length;
  }

  /** Gives the rows that went. */
  delete(matches: (row: Row) => boolean): Row[] {
    const deleted = this.rows.filter(matches);
    this.rows = without(this.rows, deleted);
    return deleted;
  }

  /** Empties whole partitions, which nobody else may then have written. */
  clear(isInside: (row: Row) => boolean): void {
    const earlier = this.#isReplaced;
    this.#isReplaced = (row) => earlier(row) || isInside(row);
    this.delete(isInside);
  }

  /** Makes the next version, and fails if the transaction should have met a conflict. */
  commit(tick: number, timeMs: number): void {
    const { table } = this;
    const current = table.versions[table.latest].rows;
    const deleted = without(this.#snapshot, this.rows);
    const added = without(current, this.#snapshot);
    const refuse = (rows: readonly Row[], what: string): void =>
      assert(rows.length === 0, `a commit to ${table.shape.name} ${what}: ${listed(rows)}`);
    refuse(without(deleted, current), 'changed rows that another had changed');
    refuse(added.filter(this.#isReplaced), 'replaced rows that it never saw');
    refuse(
      added.filter(({ k }) => this.unmatchedKeys.has(k)),
      'merged in keys that another had added',
    );
    table.versions.push({ rows: [...without(current, deleted), ...without(this.rows, this.#snapshot)], tick, timeMs });
    table.lastSequence = this.lastSequence;
  }
}
