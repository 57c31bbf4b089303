import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listFiles, listPartitions, openTableDirectory, parseWriteIds } from '../../src/acid/index.ts';
import { printRows } from '../../src/formats/values/print.ts';
import { TestTable } from './table.ts';

export const linesOf = (bytes) => Buffer.from(bytes).toString('latin1').split('\n').sort();

export async function printed(scan) {
  const chunks = [];
  for await (const batch of scan) chunks.push(printRows(batch, batch.arena));
  return linesOf(Buffer.concat(chunks));
}

/** A copy of the folder, with the records that a catalog would take of it. */
async function adopt(layout, writeIds) {
  const table = new TestTable('id INT');
  cpSync(layout.path, table.layout.path, { recursive: true });
  table.layout = { ...layout, path: table.layout.path };
  for (const partition of await listPartitions(table.layout)) {
    table.files.push(...(await listFiles(table.layout, partition, { writeIds, checksums: true })));
  }
  return table;
}

export const caseNames = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);

/** Tests for each case in a folder that is laid out as spec/cases/acid/README.md says. */
export function testCases(folder) {
  const names = caseNames(folder);
  const read = (name, path) => readFileSync(join(folder, name, path));
  const snapshotsOf = (name) => JSON.parse(read(name, 'snapshots.json'));
  const open = (name, validWriteIds) => openTableDirectory(join(folder, name, 'table'), { validWriteIds });

  test.each(names)("%s gives Trino's rows at every snapshot", async (name) => {
    for (const { validWriteIds, expected } of snapshotsOf(name)) {
      expect(await printed((await open(name, validWriteIds)).scan()), validWriteIds).toEqual(
        linesOf(read(name, expected)),
      );
    }
  });

  test.each(names)('%s keeps its rows through adoption and compaction', async (name) => {
    const { validWriteIds, expected } = snapshotsOf(name).at(-1);
    const writeIds = parseWriteIds(validWriteIds);
    const table = await adopt((await open(name, validWriteIds)).snapshot.layout, writeIds);
    for (const kind of ['minor', 'major']) {
      await table.compact(kind, { writeIds });
      expect(await printed(table.scan()), kind).toEqual(linesOf(read(name, expected)));
      const listed = await openTableDirectory(table.layout.path, { validWriteIds });
      expect(await printed(listed.scan()), kind).toEqual(linesOf(read(name, expected)));
    }
  });
}
