// The records of partitions, and the folders that they get.

import { isDeepStrictEqual } from 'node:util';
import { sql } from 'kysely';
import { SkepError } from '../../formats/errors.ts';
import type { TableDefinition } from '../api/definitions.ts';
import { recordPartitionEvent } from '../events.ts';
import { insertRows, preparedRead, preparedWrite } from '../store/prepared.ts';
import { type Db, NEVER, type PartitionRow } from '../store/rows.ts';
import { pieces, type Step } from '../store/store.ts';
import { labelOf } from './names.ts';
import type { StoredTable } from './stored-table.ts';

export type PartitionPlace = Pick<PartitionRow, 'name' | 'folder'> & Partial<Pick<PartitionRow, 'format'>>;

/**
 * Starts the name of a folder for partitions whose own folder still holds the files of an earlier one. It is not hidden,
 * since Trino would find no files there.
 */
const SPARE_FOLDER_PREFIX = 'again_';

const selectLive = preparedRead((db, tableId: number, names: readonly string[]) =>
  db
    .selectFrom('partitions')
    .selectAll()
    .where('table_id', '=', tableId)
    .where('until_version', '=', NEVER)
    .where('name', 'in', names),
);
const updateLive = preparedWrite((db, tableId: number, names: readonly string[], changes: Partial<PartitionRow>) =>
  db
    .updateTable('partitions')
    .set(changes)
    .where('table_id', '=', tableId)
    .where('until_version', '=', NEVER)
    .where('name', 'in', names),
);
const selectIrregular = preparedRead((db, tableId: number) =>
  db.selectFrom('partitions').selectAll().where('irregular', '=', 1).where('table_id', '=', tableId),
);

/** Earlier releases hid such folders. */
export function isSpareFolder(name: string): boolean {
  return name.replace(/^_/, '').startsWith(SPARE_FOLDER_PREFIX);
}

/** What a partition records if it is stored as `own` says, in a table that is stored as `table` says. */
export function ownFormat(own: TableDefinition, table: TableDefinition): string | null {
  const [format, usual] = [own, table].map(({ storage, serdeProperties }) => ({ storage, serdeProperties }));
  return isDeepStrictEqual(format, usual) ? null : JSON.stringify(format);
}

/**
 * The partitions of a version, sorted by name. The default is the latest. It may leave out those whose names have no
 * escape and lack all of one list in `texts`.
 */
export function partitionsAt(
  db: Db,
  tableId: number,
  version = NEVER - 1,
  texts: readonly string[][] = [],
): Promise<PartitionPlace[]> {
  return db
    .selectFrom('partitions')
    .select(['name', 'folder', 'format'])
    .where('table_id', '=', tableId)
    .where('since_version', '<=', version)
    .where('until_version', '>', version)
    .$if(texts.length > 0, (query) =>
      query.where(({ and, or, eb }) =>
        and(texts.map((list) => or(list.map((text) => eb('name', 'like', `%${text}%`))))).or(
          sql<boolean>`name like ${'%!%%'} escape '!'`,
        ),
      ),
    )
    .orderBy('name')
    .execute();
}

export async function livePartitions(db: Db, tableId: number, names: readonly string[]): Promise<PartitionRow[]> {
  const rows: PartitionRow[] = [];
  for (const piece of pieces(names)) rows.push(...(await selectLive(db, tableId, piece)));
  return rows;
}

export async function updateLivePartitions(
  db: Db,
  tableId: number,
  names: readonly string[],
  changes: Partial<PartitionRow>,
): Promise<void> {
  for (const piece of pieces(names)) await updateLive(db, tableId, piece, changes);
}

export async function irregularPartitions(db: Db, table: StoredTable): Promise<PartitionRow[]> {
  if (table.definition.partitionColumns.length === 0) return [];
  return selectIrregular(db, table.id);
}

export function oddFolders(partitions: readonly PartitionPlace[]): Map<string, string> {
  return new Map(partitions.filter(({ name, folder }) => folder !== name).map(({ name, folder }) => [name, folder]));
}

/** Where to write each partition, present or new, that does not belong under its own name. */
export async function foldersForWriting(db: Db, table: StoredTable): Promise<Map<string, string>> {
  const irregular = await irregularPartitions(db, table);
  const taken = new Set(table.definition.transactional ? irregular.map((row) => row.folder) : []);
  const folders = new Map<string, string>();
  for (const name of taken) {
    let attempt = 1;
    while (taken.has(`${SPARE_FOLDER_PREFIX}${attempt}/${name}`)) attempt++;
    folders.set(name, `${SPARE_FOLDER_PREFIX}${attempt}/${name}`);
  }
  for (const row of irregular) if (row.until_version === NEVER) folders.set(row.name, row.folder);
  return folders;
}

export async function insertPartitions(
  { db, tick }: Step,
  tableId: number,
  partitions: readonly PartitionPlace[],
  extra: Partial<PartitionRow> & Pick<PartitionRow, 'since_version'>,
): Promise<void> {
  const common = {
    table_id: tableId,
    until_version: NEVER,
    written_tick: tick,
    replaced_tick: 0,
    unexamined: 0,
  };
  const rows = partitions.map(({ name, folder, format = null }) => ({
    ...common,
    name,
    folder,
    format,
    irregular: Number(name !== folder),
    ...extra,
  }));
  for (const piece of pieces(rows)) await insertRows(db, 'partitions', piece);
}

export function conflictIn(table: StoredTable, partition: string, cause: string): SkepError {
  return new SkepError('CONFLICT', `${labelOf(table)}${partition && `, partition ${partition}`}: ${cause}`);
}

/**
 * Checks that the partitions that a transaction wrote have not been replaced since it began, and gives the records of
 * those that exist already.
 */
export async function checkWrittenPartitions(
  db: Db,
  table: StoredTable,
  transactionId: number,
  folders: ReadonlyMap<string, string>,
): Promise<PartitionRow[]> {
  const live = await livePartitions(db, table.id, [...folders.keys()]);
  const isKnown = new Set(live.map((row) => row.name));
  const newFolders = new Set([...folders].filter(([name]) => !isKnown.has(name)).map(([, folder]) => folder));
  const others = newFolders.size > 0 && table.definition.transactional ? await irregularPartitions(db, table) : [];
  const lost =
    live.find((row) => row.replaced_tick > transactionId || row.folder !== folders.get(row.name)) ??
    others.find((row) => newFolders.has(row.folder));
  if (lost) throw conflictIn(table, lost.name, 'a concurrent transaction replaced, moved or dropped it');
  return live;
}

/** Notes a commit's writes to the partitions in `folders`, and adds those that are not among `live`. */
export async function recordWrittenPartitions(
  step: Step,
  table: StoredTable,
  folders: ReadonlyMap<string, string>,
  live: readonly PartitionRow[],
  replaced: readonly string[],
): Promise<void> {
  const known = new Set(live.map((row) => row.name));
  const added = [...folders].filter(([name]) => !known.has(name)).map(([name, folder]) => ({ name, folder }));
  const unexamined = Number(table.definition.transactional !== undefined);
  await updateLivePartitions(step.db, table.id, [...known], { written_tick: step.tick, unexamined });
  await insertPartitions(step, table.id, added, { since_version: firstVersionOfNew(table), unexamined });
  await updateLivePartitions(step.db, table.id, replaced, { replaced_tick: step.tick, format: null });
  await recordPartitionEvent(
    step,
    'ADD_PARTITION',
    table,
    added.map(({ name }) => name),
  );
  await recordPartitionEvent(step, 'INSERT', table, [...folders.keys()]);
}

/** The version from which a partition that is added now exists. An ordinary table stays at 0. */
export function firstVersionOfNew(table: StoredTable): number {
  return table.definition.transactional ? table.version + 1 : 0;
}

/** Refuses to go on if anything was written to the table after a transaction began. */
export async function checkUnwritten(db: Db, table: StoredTable, transactionId: number): Promise<void> {
  const newer = db.selectFrom('partitions').where('table_id', '=', table.id).where('written_tick', '>', transactionId);
  const written = await newer.select('name').limit(1).executeTakeFirst();
  if (written) throw conflictIn(table, written.name, 'a concurrent transaction wrote to it');
}

/** Has the compaction policy look at all of a table's partitions again. */
export async function markUnexamined(db: Db, tableId: number): Promise<void> {
  await db
    .updateTable('partitions')
    .set({ unexamined: 1 })
    .where('table_id', '=', tableId)
    .where('until_version', '=', NEVER)
    .execute();
}
