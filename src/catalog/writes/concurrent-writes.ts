import { parseDirectoryName } from '../../acid/layout/names.ts';
import type { FileRecord } from '../../acid/layout/table.ts';
import { ALL_WRITE_IDS, type WriteIdList } from '../../acid/layout/write-ids.ts';
import { partitionsAt } from '../definitions/partition-rows.ts';
import type { StoredTable } from '../definitions/stored-table.ts';
import { type Db, type DirectoryRow, MERGED } from '../store/rows.ts';
import { filesOf, isFolded } from '../transactions/directories.ts';
import { writeIdsAfter } from '../transactions/versions.ts';

/** Hides the other writes of directories into which a minor compaction has merged those of `wanted`. */
function onlyWrites(wanted: readonly number[], rows: readonly DirectoryRow[]): WriteIdList {
  const isWanted = new Set(wanted);
  const others = new Set<number>();
  for (const row of rows) {
    const name = parseDirectoryName(row.name);
    if (!name || name.kind === 'base') continue;
    for (let id = name.minWriteId; id <= name.maxWriteId; id++) if (!isWanted.has(id)) others.add(id);
  }
  return { ...ALL_WRITE_IDS, aborted: [...others].sort((a, b) => a - b) };
}

/** The files that hold the events of the versions after `version`, in the directories that matter to the caller. */
export async function concurrentWrites(
  db: Db,
  table: StoredTable,
  version: number,
  matters: (partition: string, directory: string) => boolean,
): Promise<{ files: FileRecord[]; writeIds: WriteIdList }> {
  const newer = await db
    .selectFrom('directories')
    .selectAll()
    .where('table_id', '=', table.id)
    .where('last_version', '>', version)
    .where('until_version', '!=', MERGED)
    .execute();
  const names = new Map((await partitionsAt(db, table.id)).map(({ name, folder }) => [folder, name]));
  const rows = newer.filter(
    ({ folder, name }) => names.has(folder) && !isFolded(table, name) && matters(names.get(folder) ?? '', name),
  );
  return {
    files: rows.flatMap((row) => filesOf(row, names.get(row.folder) ?? '')),
    writeIds: onlyWrites(await writeIdsAfter(db, table.id, version), rows),
  };
}
