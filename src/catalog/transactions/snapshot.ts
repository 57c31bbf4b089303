// Which files a pinned version of a table has.

import { prunePartitions, requiredTexts } from '../../acid/layout/partitions.ts';
import type { TableSnapshot } from '../../acid/layout/table.ts';
import { ALL_WRITE_IDS, type WriteIdList } from '../../acid/layout/write-ids.ts';
import { listFiles } from '../../acid/listing/list.ts';
import type { Pinned } from '../../acid/read/scan.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { mapConcurrently } from '../../formats/workers/concurrency.ts';
import type { AsOf } from '../api/table.ts';
import type { Context } from '../context.ts';
import { formatOf, layoutOf } from '../definitions/layout.ts';
import { oddFolders, type PartitionPlace, partitionsAt } from '../definitions/partition-rows.ts';
import { reloadTable, type StoredTable } from '../definitions/stored-table.ts';
import { preparedRead } from '../store/prepared.ts';
import type { Db, DirectoryRow } from '../store/rows.ts';
import { MOST_ROWS_A_QUERY } from '../store/store.ts';
import { filesOf } from './directories.ts';
import { waitForMoves } from './moves.ts';
import { Txn } from './txn.ts';
import { writeIdsAfter } from './versions.ts';

/** A version of a table as the catalog had it at one tick. Later compactions do not show. */
export interface Pin {
  /** With the columns of that version. */
  readonly table: StoredTable;
  readonly version: number;
  readonly tick: number;
  /** Fails once the pin is lost, since the cleaner may then have forgotten some of its directories. */
  checkHeld?(db: Db): Promise<void>;
}

const selectVisible = preparedRead(
  (db, tableId: number, version: number, tick: number, folders?: readonly string[]) => {
    const visible = db
      .selectFrom('directories')
      .selectAll()
      .where('table_id', '=', tableId)
      .where('added_tick', '<=', tick)
      .where('since_version', '<=', version)
      .where((row) => row('until_version', '>', version).or('retired_tick', '>', tick));
    return folders ? visible.where('folder', 'in', folders) : visible;
  },
);

async function directoriesAt(
  db: Db,
  { table, version, tick }: Pin,
  folders: readonly string[],
): Promise<DirectoryRow[]> {
  if (folders.length <= MOST_ROWS_A_QUERY) return selectVisible(db, table.id, version, tick, folders);
  // One pass over the table's directories costs about what reading its partitions did.
  const wanted = new Set(folders);
  return (await selectVisible(db, table.id, version, tick)).filter(({ folder }) => wanted.has(folder));
}

/** Every write counts but `hidden` and those that an adopted table's writers never committed. */
export function writeIdsWithout(table: StoredTable, hidden: readonly number[]): WriteIdList {
  return { ...ALL_WRITE_IDS, open: hidden, aborted: JSON.parse(table.void_write_ids) };
}

function textsOf({ definition }: StoredTable, filter: Expression | undefined): string[][] {
  return filter ? requiredTexts(definition.partitionColumns, filter) : [];
}

function prune(
  context: Context,
  table: StoredTable,
  partitions: PartitionPlace[],
  filter: Expression | undefined,
): PartitionPlace[] {
  if (!filter || table.definition.partitionColumns.length === 0) return partitions;
  const names = partitions.map(({ name }) => name);
  const kept = new Set(prunePartitions(layoutOf(context, table), names, filter));
  return partitions.filter(({ name }) => kept.has(name));
}

/** The committed files of the partitions that may pass `filter`. */
export async function readSnapshot(context: Context, pin: Pin, filter?: Expression): Promise<TableSnapshot> {
  const { table, version } = pin;
  const isPartitioned = table.definition.partitionColumns.length > 0;
  const all = isPartitioned
    ? await context.store.read((db) => partitionsAt(db, table.id, version, textsOf(table, filter)))
    : [{ name: '', folder: '' }];
  const names = new Map(prune(context, table, all, filter).map(({ name, folder }) => [folder, name]));
  const { rows, later } = await context.store.read(async (db) => {
    await pin.checkHeld?.(db);
    const rows = await directoriesAt(db, pin, [...names.keys()]);
    const reachesPast = rows.some((row) => row.last_version > version);
    return { rows, later: reachesPast ? await writeIdsAfter(db, table.id, version) : [] };
  });
  return {
    layout: layoutOf(context, table, oddFolders(all)),
    files: rows.flatMap((row) => filesOf(row, names.get(row.folder) ?? '')),
    writeIds: writeIdsWithout(table, later),
  };
}

/** An ordinary table's files as they lie now, under the columns that `opened` has. Undefined if it is ordinary no more. */
export async function listSnapshot(
  context: Context,
  opened: StoredTable,
  filter?: Expression,
  transactionId?: number,
): Promise<TableSnapshot | undefined> {
  const { table, all } = await waitForMoves(context, opened, async (db) => ({
    table: await reloadTable(db, opened, transactionId),
    all: await partitionsAt(db, opened.id, undefined, textsOf(opened, filter)),
  }));
  if (table.definition.transactional) return undefined;
  const definition = { ...table.definition, columns: opened.definition.columns };
  const layout = layoutOf(context, { ...table, definition }, oddFolders(all));
  const files = await mapConcurrently(prune(context, table, all, filter), ({ name }) => listFiles(layout, name));
  const partitionFormats = new Map(
    all.flatMap(({ name, format }) =>
      format ? [[name, formatOf({ ...definition, ...JSON.parse(format) }, layout.schema)]] : [],
    ),
  );
  return { layout: { ...layout, partitionFormats }, files: files.flat() };
}

/** A snapshot with a transaction of its own, which keeps its files until it is closed. */
export async function pinSnapshot(
  context: Context,
  table: StoredTable,
  asOf: AsOf | undefined,
  filter: Expression | undefined,
): Promise<Pinned<TableSnapshot>> {
  const txn = new Txn(context, 'read');
  try {
    return { ...(await readSnapshot(context, await txn.pin(table, asOf), filter)), close: () => txn.rollback() };
  } catch (error) {
    await txn.rollback();
    throw error;
  }
}
