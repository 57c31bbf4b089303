// Statements that add or remove whole files.

import { join } from 'node:path';
import type { Storage } from '../../formats/storage/storage.ts';
import { failure } from '../errors.ts';
import { partitionOf, refuseInTransaction, resolvePath } from './clauses.ts';
import { globMatcher } from './patterns.ts';
import { type Handlers, reportLines } from './run.ts';

/** The files and folders that an absolute path with wildcards names. A wildcard passes over hidden ones. */
async function expand(storage: Storage, path: string): Promise<string[]> {
  if (await storage.stat(path)) return [path];
  let found = ['/'];
  for (const part of path.split('/').filter(Boolean)) {
    const matches = globMatcher(part);
    const children = async (folder: string): Promise<string[]> => {
      if (!(await storage.stat(folder))?.isDirectory) return [];
      if (!matches) return (await storage.stat(join(folder, part))) ? [join(folder, part)] : [];
      return (await storage.list(folder))
        .filter(({ name }) => !/^[._]/.test(name) && matches(name))
        .map(({ name }) => join(folder, name));
    };
    found = (await Promise.all(found.map(children))).flat();
  }
  return found;
}

export const LOADS: Handlers<'load' | 'truncate' | 'repair'> = {
  async load(run, statement) {
    const { local, overwrite } = statement;
    const table = await run.openTable(statement.table);
    const path = resolvePath(run, statement.path, local);
    const paths = await expand(run.warehouse.storage, path);
    if (paths.length === 0) throw failure('NOT_FOUND', `no file matches ${path}`, statement);
    const partition = partitionOf(run, table, statement.partition);
    const { rowsChanged, unparsed } = await table.load(paths, { ...run.threading, partition, overwrite, move: !local });
    run.onUnparsed(unparsed);
    return { rowsChanged };
  },

  async truncate(run, statement) {
    const table = await run.openTable(statement.table);
    return table.truncate(partitionOf(run, table, statement.partition));
  },

  async repair(run, statement) {
    refuseInTransaction(run, 'MSCK', statement);
    const table = await run.openTable(statement.table);
    const [add, drop] = [statement.repair && statement.add, statement.repair && statement.drop];
    const { unknown, missing } = await table.repairPartitions({ add, drop });
    const labelled = (names: readonly string[]): string[] => names.map((name) => `${table.name}:${name}`);
    const listed = (title: string, names: readonly string[]): string[] =>
      names.length > 0 ? [[title, ...labelled(names)].join('\t')] : [];
    return reportLines('result', [
      ...listed('Partitions not in metastore:', unknown),
      ...listed('Partitions missing from filesystem:', missing),
      ...labelled(add ? unknown : []).map((name) => `Repair: Added partition to metastore ${name}`),
      ...labelled(drop ? missing : []).map((name) => `Repair: Dropped partition from metastore ${name}`),
    ]);
  },
};
