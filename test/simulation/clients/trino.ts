// A reader that lists directories and trusts what it finds, by Trino's rules. It shares no logic with src/acid.

import assert from 'node:assert/strict';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { Directory, type File, type Node } from '../machine/disk.ts';
import { WAREHOUSE_PATH } from '../machine/process.ts';
import { listed, type ModelTable } from '../model/model.ts';
import type { Client } from './client.ts';

type FileRow = Record<string, unknown>;

interface WriteIds {
  readonly committed: readonly number[];
  readonly open: readonly number[];
}

interface Listed {
  readonly name: string;
  readonly kind: string;
  readonly min: number;
  readonly max: number;
  readonly statement: number;
  readonly isCompacted: boolean;
  readonly files: readonly (readonly [name: string, bytes: Uint8Array])[];
}

const NAME = /^(base|delta|delete_delta)_(\d+)(?:_(\d+))?(?:_(\d+))?(_v\d+)?$/;

function visibleIn(folder: Node | undefined): [string, Node][] {
  return folder instanceof Directory ? [...folder.entries].filter(([name]) => !/^[_.]/.test(name)) : [];
}

/** A directory with no visible file is not noticed. */
function listPartition(folder: Node | undefined): Listed[] {
  return visibleIn(folder).flatMap(([name, node]) => {
    const [, kind, min, max = min, statement = -1, suffix] = NAME.exec(name) ?? assert.fail(`Trino refuses ${name}`);
    const files = visibleIn(node).map(([file, inner]) => [file, (inner as File).bytes] as const);
    const numbers = { min: Number(min), max: Number(max), statement: Number(statement) };
    return files.length > 0 ? { name, kind, ...numbers, isCompacted: suffix !== undefined, files } : [];
  });
}

/** A delta is taken or left whole. A `_v` suffix is never looked up, nor does it decide between bases of one write id. */
function choose(directories: readonly Listed[], { committed, open }: WriteIds): Listed[] {
  const bases = directories.filter(({ kind }) => kind === 'base');
  const usable = bases.filter(({ isCompacted, max }) =>
    isCompacted ? open.every((id) => id > max) : committed.includes(max),
  );
  const [base, rival] = usable.sort((a, b) => b.max - a.max);
  assert(!rival || rival.max < base.max, `Trino may read either of ${base?.name} and ${rival?.name}`);
  assert(base || !bases.some(({ isCompacted }) => isCompacted), 'Trino finds not enough history');
  const deltas = directories
    .filter(({ kind }) => kind !== 'base')
    .sort((a, b) => a.min - b.min || b.max - a.max || a.statement - b.statement || (a.name < b.name ? -1 : 1));
  const chosen: Listed[] = [];
  for (const delta of deltas) {
    const last = chosen.at(-1);
    const covered = last?.max ?? base?.max ?? 0;
    const adds = committed.some((id) => id > covered && id >= delta.min && id <= delta.max);
    const isSibling =
      last?.max === delta.max && (last.statement >= 0 || (last.min === delta.min && delta.statement < 0));
    if (adds || isSibling) chosen.push(delta);
  }
  return base ? [base, ...chosen] : chosen;
}

async function rowsOf(bytes: Uint8Array): Promise<FileRow[]> {
  return (await openFile(bytes, { format: 'orc' })).scan({ threads: 1 }).toArray();
}

/** Delete events count only for data files of the same name. */
async function readPartition(table: ModelTable, chosen: readonly Listed[]): Promise<FileRow[]> {
  const rows: [identity: string, row: FileRow][] = [];
  const deleted = new Set<string>();
  for (const { kind, files } of chosen) {
    for (const [name, bytes] of files) {
      for (const event of await rowsOf(bytes)) {
        const identity = [name, event.originalTransaction, event.bucket, event.rowId].join();
        if (kind === 'delete_delta') deleted.add(identity);
        else rows.push([identity, table.shape.isInsertOnly ? event : (event.row as FileRow)]);
      }
    }
  }
  return rows.filter(([identity]) => !deleted.has(identity)).map(([, row]) => row);
}

/** It lists at one moment, and stays away while a compaction is published but not committed, as its lock would make it. */
export async function readAsTrino(client: Client, table = client.someTable()): Promise<void> {
  const { catalog, disk, trace } = client.machine;
  const { name, isPartitioned } = table.shape;
  await client.process.turn(`lists ${name} as Trino`);
  const root = disk.find(`${WAREHOUSE_PATH}/${name}`);
  const folders = isPartitioned ? visibleIn(root) : [['', root] as const];
  const recorded = await catalog.select<{ name: string }>('select name from directories');
  const writers = await catalog.select<{ write_id: number }>(
    `select write_id from pins join transactions on transaction_id = transactions.id join tables on table_id = tables.id
     where state = 'open' and write_id is not null and name = ?`,
    name,
  );
  const writeIds = { committed: client.referee.writeIds.get(table) ?? [], open: writers.map((row) => row.write_id) };
  const isUnrecorded = (directory: Listed): boolean => !recorded.some((row) => row.name === directory.name);

  const found: FileRow[] = [];
  for (const [partition, folder] of folders) {
    const directories = listPartition(folder);
    if (directories.some((directory) => directory.isCompacted && isUnrecorded(directory))) return;
    const chosen = choose(directories, writeIds);
    client.process.log(`chooses ${partition} ${chosen.map((directory) => directory.name)}`);
    for (const row of await readPartition(table, chosen)) found.push({ p: partition.slice('p='.length), ...row });
    if (chosen.some(({ isCompacted }) => isCompacted)) trace.reach('Trino read compacted directories');
    if (directories.some(isUnrecorded)) trace.reach('Trino passed over uncommitted directories');
  }
  assert.equal(listed(found), listed(table.versions[table.latest].rows), `what Trino reads of ${name}`);
}
