// Hash joins. The right side is collected into memory that threads share, and the left side's splits probe it.

import { Arena } from '../../formats/batch/arena.ts';
import { Batch } from '../../formats/batch/batch.ts';
import { asBytes, type Column, fixedColumn } from '../../formats/batch/column.ts';
import { arrayTypeOf, copyColumn, mapArrays } from '../../formats/batch/copy.ts';
import { nullColumn, scalarAt } from '../../formats/batch/scalar.ts';
import { takeColumn } from '../../formats/batch/take.ts';
import { BOOLEAN, type Field } from '../../formats/batch/types.ts';
import { SkepError } from '../../formats/errors.ts';
import { and, call, literal } from '../../formats/expression/build.ts';
import { allRows, flaggedRows, takeOrNull } from '../../formats/expression/columns.ts';
import { evaluate, evaluateAll, selectRows } from '../../formats/expression/evaluate.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { BATCH_ROWS } from '../../formats/files/format.ts';
import type { Split } from '../../formats/files/scan.ts';
import {
  buildJoinTable,
  JoinProbe,
  type JoinTable,
  type Matches,
  spreadOverKeys,
} from '../../formats/keys/join-table.ts';
import { asEquality, type Equality } from '../plan/equality.ts';
import { columnsRead, type JoinKind, namesOf, type PlanOf } from '../plan/plan.ts';
import { type PartitionFilter, partitionFilter } from '../plan/prune-partitions.ts';
import type { Execution } from './execution.ts';
import { withinMemory } from './memory.ts';
import { type Batches, collect, emptyBatch, localSplit, type Shape, shaped, stage } from './stage.ts';

const MOST_PRUNING_KEYS = 4096;
/** Without an equality, every pair of rows is a candidate. */
const ALWAYS_EQUAL: Equality = { left: literal(BOOLEAN, true), right: literal(BOOLEAN, true), nullSafe: false };

interface Probing extends Shape {
  readonly type: JoinKind;
  readonly mark?: string;
  readonly keys: readonly Expression[];
  /** What the keys do not decide, and the columns that it reads. */
  readonly residual?: Shape & { readonly condition: Expression };
  readonly table: JoinTable;
  readonly right: ReadonlyMap<string, Column>;
  /** For a join that keeps every right row: 1 for each right row that no thread has matched yet. */
  readonly unmatched?: Uint8Array;
}

function sharedCopy<T extends ArrayBufferView>(view: T): T {
  const type = arrayTypeOf(view);
  const copy = new type(new SharedArrayBuffer(view.byteLength) as never, 0, view.byteLength / type.BYTES_PER_ELEMENT);
  asBytes(copy).set(asBytes(view));
  return copy as T;
}

function shared(column: Column): Column {
  return mapArrays(column, sharedCopy, shared);
}

/** Rows of both sides, side by side. A side without rows is NULL. */
function paired(
  fields: readonly Field[],
  left: Batch | undefined,
  right: Probing['right'],
  rows: Partial<Matches>,
): Batch {
  const arena = new Arena();
  const numRows = (rows.probeRows ?? rows.buildRows)?.length ?? 0;
  const columns = fields.map(({ name, type }) => {
    const [column, taken] = right.has(name) ? [right.get(name), rows.buildRows] : [left?.column(name), rows.probeRows];
    return column && taken ? takeColumn(column, taken, arena) : nullColumn(type, numRows, arena);
  });
  return new Batch({ fields }, columns, { arena, numRows });
}

function* matchesOf(batch: Batch, probe: JoinProbe, { keys, residual, right }: Probing): Generator<Matches> {
  for (const candidates of probe.matches(evaluateAll(keys, batch), batch.arena)) {
    if (!residual) {
      yield candidates;
      continue;
    }
    const pairs = paired(residual.fields, batch, right, candidates);
    const kept = selectRows(residual.condition, pairs);
    yield {
      probeRows: kept.map((pair) => candidates.probeRows[pair]),
      buildRows: kept.map((pair) => candidates.buildRows[pair]),
    };
    pairs.release();
  }
}

/** For each left row, a right row that matches it, or -1. */
function partnersOf(batch: Batch, probe: JoinProbe, options: Probing): Int32Array {
  if (options.type === 'mark' && !options.residual)
    return probe.firstMatches(evaluateAll(options.keys, batch), batch.arena);
  const partners = batch.arena.int32(batch.numRows).fill(-1);
  for (const { probeRows, buildRows } of matchesOf(batch, probe, options)) {
    for (let pair = 0; pair < probeRows.length; pair++) {
      if (options.type === 'single' && partners[probeRows[pair]] >= 0) {
        throw new SkepError('INVALID_VALUE', 'a subquery that stands for one value gave more than one row');
      }
      partners[probeRows[pair]] = buildRows[pair];
    }
  }
  return partners;
}

function withPartners(batch: Batch, probe: JoinProbe, options: Probing): Batch {
  const partners = partnersOf(batch, probe, options);
  const added = new Map<string, Column>();
  if (options.mark) {
    const marks = batch.arena.bytes(partners.length);
    for (let row = 0; row < marks.length; row++) marks[row] = Number(partners[row] >= 0);
    added.set(options.mark, fixedColumn(BOOLEAN, marks));
  } else {
    for (const [name, column] of options.right) added.set(name, takeOrNull(column, partners, batch.arena));
  }
  return shaped(batch, options, added);
}

function* allPairs(batch: Batch, probe: JoinProbe, options: Probing): Generator<Batch> {
  const { type, fields, right, unmatched } = options;
  const alone = type === 'left' || type === 'full' ? batch.arena.bytes(batch.numRows).fill(1) : undefined;
  for (const matches of matchesOf(batch, probe, options)) {
    if (alone) for (const row of matches.probeRows) alone[row] = 0;
    if (unmatched) for (const row of matches.buildRows) unmatched[row] = 0;
    yield paired(fields, batch, right, matches);
  }
  if (alone) yield paired(fields, batch, right, { probeRows: flaggedRows(alone, batch.arena) });
  batch.release();
}

/** Without a residual, only the first right row of each key is flagged, so that repeated keys cost nothing. */
function flagMatches(batch: Batch, probe: JoinProbe, options: Probing): void {
  const unmatched = options.unmatched as Uint8Array;
  if (options.residual) {
    for (const { buildRows } of matchesOf(batch, probe, options)) for (const row of buildRows) unmatched[row] = 0;
  } else {
    for (const row of probe.firstMatches(evaluateAll(options.keys, batch), batch.arena))
      if (row >= 0) unmatched[row] = 0;
  }
  batch.release();
}

function* markedRight({ fields, mark, right, residual, table }: Probing, unmatched: Uint8Array): Generator<Batch> {
  if (!residual) spreadOverKeys(table, unmatched);
  const marks = fixedColumn(
    BOOLEAN,
    Uint8Array.from(unmatched).map((flag) => 1 - flag),
  );
  yield* rightRows(fields, new Map(right).set(mark as string, marks), allRows(unmatched.length, new Arena()));
}

function* rightRows(fields: readonly Field[], right: Probing['right'], rows: Int32Array): Generator<Batch> {
  for (let start = 0; start < rows.length; start += BATCH_ROWS)
    yield paired(fields, undefined, right, { buildRows: rows.subarray(start, start + BATCH_ROWS) });
}

export async function* probeRows(input: Batches, options: Probing): Batches {
  let probe: JoinProbe | undefined;
  try {
    for await (const batch of input) {
      probe ??= new JoinProbe(options.table);
      if (options.type === 'mark' || options.type === 'single') yield withPartners(batch, probe, options);
      else if (options.type === 'right mark') flagMatches(batch, probe, options);
      else yield* allPairs(batch, probe, options);
    }
  } finally {
    probe?.free();
  }
}

function prepare({ type, mark, fields, conditions, left, right }: PlanOf<'join'>, rows: Batch): Probing {
  const rightNames = namesOf(right.fields);
  const found = conditions.map((condition) => asEquality(condition, rightNames));
  const equalities = found.some(Boolean) ? found.filter((equality) => equality !== undefined) : [ALWAYS_EQUAL];
  const others = conditions.filter((_, index) => !found[index]);
  const read = new Set(columnsRead(others));
  const kept = right.fields.filter(({ name }) => read.has(name) || fields.some((field) => field.name === name));
  const residualFields = [...left.fields, ...right.fields].filter(({ name }) => read.has(name));
  return {
    type,
    mark,
    fields,
    keys: equalities.map((equality) => equality.left),
    residual: others.length > 0 ? { condition: and(others), fields: residualFields } : undefined,
    table: buildJoinTable(
      evaluateAll(
        equalities.map((equality) => equality.right),
        rows,
      ),
      equalities.map(({ nullSafe }) => nullSafe),
    ),
    right: new Map(kept.map(({ name }) => [name, shared(rows.column(name))])),
    unmatched:
      type.startsWith('right') || type === 'full'
        ? new Uint8Array(new SharedArrayBuffer(rows.numRows)).fill(1)
        : undefined,
  };
}

/** Spares the left side the partitions that hold no key of the right rows. */
function partitionFilters(
  { type, left, right, conditions }: PlanOf<'join'>,
  rows: Batch,
  table: JoinTable,
): PartitionFilter[] {
  const dropsUnmatched = type === 'inner' || type.startsWith('right');
  if (!dropsUnmatched || table.starts.length > MOST_PRUNING_KEYS || table.rows.length === 0) return [];
  const oneOfEach = table.starts.filter((start, id) => start < table.starts[id + 1]).map((start) => table.rows[start]);
  return conditions.flatMap((condition) => {
    const equality = asEquality(condition, namesOf(right.fields));
    if (!equality || equality.nullSafe || !partitionFilter(left, equality.left)) return [];
    // The values outlive the rows.
    const keys = copyColumn(takeColumn(evaluate(equality.right, rows), oneOfEach, rows.arena), new Arena());
    const values = Array.from(oneOfEach, (_, row) => literal(keys.type, scalarAt(keys, row)));
    return partitionFilter(left, call('in', [equality.left, ...values])) ?? [];
  });
}

export async function joined(execution: Execution, plan: PlanOf<'join'>): Promise<Split[]> {
  const held = withinMemory(execution.read(await execution.splitsOf(plan.right)), 'the smaller side of this join');
  const rows = (await collect(held)) ?? emptyBatch(plan.right);
  if (rows.numRows === 0 && plan.type === 'inner') return [];
  const options = prepare(plan, rows);
  execution.partitionFilters.push(...partitionFilters(plan, rows, options.table));
  rows.release();
  const probing = stage(await execution.splitsOf(plan.left), import.meta.url, probeRows, options);
  const { unmatched, fields, right } = options;
  if (!unmatched) return probing;
  // Which right rows have no match is known only once every split has been read.
  return [
    localSplit(async function* () {
      yield* execution.read(probing);
      yield* plan.mark
        ? markedRight(options, unmatched)
        : rightRows(fields, right, flaggedRows(unmatched, new Arena()));
    }),
  ];
}
