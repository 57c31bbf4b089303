import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { caseNames, linesOf, printed } from '../acid/cases.ts';
import { corpus, hasCorpus, tempFolder } from '../support/folders.ts';
import { opened } from './opened.ts';

async function adopted(name) {
  const read = (path) => readFileSync(join(corpus('acid', name), path));
  const { validWriteIds, expected } = JSON.parse(read('snapshots.json')).at(-1);
  const [warehouse, location] = [await opened(), tempFolder()];
  cpSync(corpus('acid', name, 'table'), location, { recursive: true });
  await warehouse.sql(
    String(read('schema.sql'))
      .replace(name, 't')
      .replace('TBLPROPERTIES (', `LOCATION '${location}' TBLPROPERTIES ('skep.adopt.write.ids'='${validWriteIds}', `),
  );
  return { warehouse, table: await warehouse.openTable('t'), lines: linesOf(read(expected)) };
}

describe.skipIf(!hasCorpus)("Trino's tables", () => {
  test.each(hasCorpus ? caseNames(corpus('acid')) : [])('%s is adopted, changed and compacted', async (name) => {
    const { warehouse, table, lines } = await adopted(name);
    expect(await printed(table.scan())).toEqual(lines);

    // Giving a column its own value still replaces every row.
    const { name: column } = table.definition.columns.at(-1);
    const rewrite =
      table.definition.transactional === 'full'
        ? `UPDATE t SET \`${column}\` = \`${column}\``
        : 'INSERT OVERWRITE TABLE t SELECT * FROM t';
    expect((await warehouse.sql(rewrite)).rowsChanged).toBe(lines.length - 1);
    for (const step of ["COMPACT 'minor' AND WAIT", "COMPACT 'major' AND WAIT", 'PURGE HISTORY']) {
      await warehouse.sql(`ALTER TABLE t ${step}`);
      expect(await printed(table.scan()), step).toEqual(lines);
      expect((await warehouse.check()).problems, step).toEqual([]);
    }
  });
});
