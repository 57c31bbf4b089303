// Random statements. Each is given twice: as a call of the table API, and as its meaning in the model.

import type { Table, WriteResult } from '../../../src/catalog/api/table.ts';
import { toSchema } from '../../../src/formats/batch/type-text.ts';
import { INT, STRING } from '../../../src/formats/batch/types.ts';
import { call, column, field, literal } from '../../../src/formats/expression/build.ts';
import type { Expression } from '../../../src/formats/expression/expression.ts';
import type { Random } from '../machine/random.ts';
import { type Draft, listed, type ModelTable, type Row } from './model.ts';

export interface Statement {
  readonly table: ModelTable;
  readonly text: string;
  run(table: Table): Promise<Partial<WriteResult>>;
  /** Gives how many rows it changes. */
  apply(draft: Draft): number;
}

type Maker = (random: Random, table: ModelTable) => Omit<Statement, 'table'>;

export interface Filter {
  readonly text: string;
  readonly where: Expression | undefined;
  matches(row: Row): boolean;
}

/** Few keys and partitions, so that writers meet. */
const KEYS = [0, 1, 2, 3, 4];
const PARTITIONS = ['a', 'a', 'b'];
const ROW_TYPE = { kind: 'struct', fields: toSchema('k INT, v INT, p STRING').fields } as const;

const target = (name: string): Expression => field(column('target', ROW_TYPE), name);
const source = (name: string): Expression => field(column('source', ROW_TYPE), name);

/** They have different keys, as the source of a MERGE must. */
function someRows(random: Random): Row[] {
  const keys = new Set(Array.from({ length: random.between(1, 3) }, () => random.pick(KEYS)));
  return Array.from(keys, (k) => ({ k, v: random.between(0, 99_999), p: random.pick(PARTITIONS) }));
}

export function someFilter(random: Random): Filter {
  const [k, p] = [random.pick(KEYS), random.pick(PARTITIONS)];
  const onKey = (operator: string): Expression => call(operator, [column('k', INT), literal(INT, k)]);
  return random.pick<() => Filter>([
    () => ({ text: `k = ${k}`, where: onKey('='), matches: (row) => row.k === k }),
    () => ({ text: `k <= ${k}`, where: onKey('<='), matches: (row) => row.k <= k }),
    () => ({
      text: `p = ${p}`,
      where: call('=', [column('p', STRING), literal(STRING, Buffer.from(p))]),
      matches: (row) => row.p === p,
    }),
    () => ({ text: 'true', where: undefined, matches: () => true }),
  ])();
}

const insert: Maker = (random) => {
  const rows = someRows(random);
  return { text: listed(rows), run: (table) => table.insert(rows), apply: (draft) => draft.insert(rows) };
};

const overwrite: Maker = (random, model) => {
  const rows = someRows(random);
  const partitions = new Set(rows.map((row) => model.partitionOf(row)));
  return {
    text: listed(rows),
    run: (table) => table.overwrite(rows),
    apply(draft) {
      draft.clear((row) => partitions.has(model.partitionOf(row)));
      return draft.insert(rows);
    },
  };
};

const truncate: Maker = (random, { shape }) => {
  const p = shape.isPartitioned && random.chance(0.5) ? random.pick(PARTITIONS) : undefined;
  return {
    text: p ?? 'all',
    run: (table) => (p ? table.overwrite([], { partition: { p } }) : table.truncate()),
    apply(draft) {
      draft.clear((row) => !p || row.p === p);
      return 0;
    },
  };
};

const restore: Maker = (random, { versions, latest }) => {
  const version = random.between(Math.max(0, latest - 3), latest);
  return {
    text: `version ${version}`,
    run: (table) => table.restore(version),
    apply(draft) {
      draft.clear(() => true);
      return draft.insert(versions[version].rows);
    },
  };
};

/** It may move its rows to another bucket or partition. */
const update: Maker = (random) => {
  const { text, where, matches } = someFilter(random);
  const move = random.pick<Partial<Row>>([{}, {}, { k: random.pick(KEYS) }, { p: random.pick(PARTITIONS) }]);
  const step = random.between(1, 999) * 100_000;
  const set = {
    v: call('pmod', [call('+', [column('v', INT), literal(INT, step)]), literal(INT, 1e9)]),
    ...(move.k !== undefined && { k: move.k }),
    ...(move.p !== undefined && { p: literal(STRING, Buffer.from(move.p)) }),
  };
  return {
    text: `v + ${step} ${JSON.stringify(move)} where ${text}`,
    run: (table) => table.update({ set, where }),
    apply: (draft) => draft.insert(draft.delete(matches).map((row) => ({ ...row, ...move, v: (row.v + step) % 1e9 }))),
  };
};

const remove: Maker = (random) => {
  const { text, where, matches } = someFilter(random);
  return { text, run: (table) => table.delete({ where }), apply: (draft) => draft.delete(matches).length };
};

/** `onMatch` gives what takes the place of a matched row. */
function applyMerge(draft: Draft, rows: readonly Row[], onMatch: (old: Row, given: Row) => Row[]): number {
  let changed = 0;
  for (const given of rows) {
    const matched = draft.delete(({ k }) => k === given.k);
    if (matched.length === 0) draft.unmatchedKeys.add(given.k);
    draft.insert(matched.length === 0 ? [given] : matched.flatMap((old) => onMatch(old, given)));
    changed += Math.max(1, matched.length);
  }
  return changed;
}

const upsert: Maker = (random) => {
  const rows = someRows(random);
  return {
    text: listed(rows),
    run: (table) => table.upsert(rows, { key: 'k' }),
    apply: (draft) => applyMerge(draft, rows, (_old, given) => [given]),
  };
};

const merge: Maker = (random) => {
  const rows = someRows(random);
  return {
    text: listed(rows),
    run: (table) =>
      table.merge(rows, {
        on: call('=', [target('k'), source('k')]),
        whenMatched: [{ when: call('<', [target('v'), source('v')]), delete: true }, { update: { v: source('v') } }],
        whenNotMatched: [{ insert: { k: source('k'), v: source('v'), p: source('p') } }],
      }),
    apply: (draft) => applyMerge(draft, rows, (old, { v }) => (old.v < v ? [] : [{ ...old, v }])),
  };
};

/** A producer that may have lost track, and so repeats appends that were delivered. */
export function someAppends(random: Random, table: ModelTable): Statement & { appendCount: number } {
  const first = Math.max(0, table.lastSequence + 1 - random.between(0, 2));
  const sequences = Array.from({ length: random.between(1, 3) }, (_, index) => first + index);
  const rowOf = (sequence: number): Row => ({ k: sequence % KEYS.length, v: -sequence - 1, p: 'ab'[sequence % 2] });
  return {
    table,
    text: `ingest ${table.shape.name} ${sequences}`,
    appendCount: sequences.length,
    async run(opened) {
      const ingest = opened.ingest();
      const appends = sequences.map((sequence) => ingest.append([rowOf(sequence)], { producerId: 'only', sequence }));
      await Promise.all([...appends, ingest.close()]);
      return {};
    },
    apply(draft) {
      const fresh = sequences.filter((sequence) => sequence > draft.lastSequence);
      draft.lastSequence = fresh.at(-1) ?? draft.lastSequence;
      return draft.insert(fresh.map(rowOf));
    },
  };
}

const FOR_ANY_TABLE = { insert, overwrite, truncate, restore };
const MAKERS = { ...FOR_ANY_TABLE, update, delete: remove, upsert, merge };

export type StatementKind = keyof typeof MAKERS;

export const STATEMENT_WEIGHTS: Record<StatementKind, number> = {
  insert: 4,
  update: 4,
  delete: 3,
  upsert: 2,
  merge: 2,
  overwrite: 1,
  truncate: 1,
  restore: 1,
};

/** Where the table cannot take that kind, it is an insert. */
export function someStatement(random: Random, table: ModelTable, wanted: StatementKind): Statement {
  const kind = table.shape.isInsertOnly && !(wanted in FOR_ANY_TABLE) ? 'insert' : wanted;
  const statement = MAKERS[kind](random, table);
  return { ...statement, table, text: `${kind} ${table.shape.name} ${statement.text}` };
}
