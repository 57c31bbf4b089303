// A user's own format and SerDe, through the built package alone.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { createWriter, openFile, openWarehouse, registerFormat, registerSerDe } from 'skep';
import { arbitraryBatch, arbitrarySchema, scalarRows } from 'skep/testing';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';

const example = (file, name) => ({ module: new URL(`../../examples/${file}`, import.meta.url).href, name });

registerFormat({ name: 'lines', extensions: ['.lines'], implementation: example('lines-format.js', 'linesFormat') });
registerSerDe({ name: 'reversed', implementation: example('reversed-serde.js', 'reversedSerDe') });

test('the generators test a format', async () => {
  const path = join(tempFolder(), 'rows.lines');
  const schemas = arbitrarySchema({ kinds: ['int', 'string', 'decimal', 'timestamp', 'array', 'struct'] });
  await fc.assert(
    fc.asyncProperty(
      schemas.chain((schema) => arbitraryBatch(schema, { maxRows: 10 })),
      async (batch) => {
        const writer = await createWriter(path, { overwrite: true });
        await writer.write(batch);
        await writer.close();
        const batches = [];
        for await (const read of (await openFile(path)).scan()) batches.push(read);
        expect(scalarRows(batches)).toEqual(scalarRows([batch]));
      },
    ),
    { numRuns: 20 },
  );
});

test.each([
  ['STORED AS lines', 's string\n{"s":"bee"}\n'],
  ["ROW FORMAT SERDE 'reversed'", 'eeb\n'],
])('a table can be %s', async (clause, contents) => {
  const warehouse = await openWarehouse(tempFolder());
  onTestFinished(() => warehouse.close());
  const { rows } = await warehouse.sql(
    `CREATE TABLE t (s STRING) ${clause}; INSERT INTO t VALUES ('bee'); SELECT upper(s) u FROM t`,
  );
  expect(rows).toEqual([{ u: 'BEE' }]);
  const { location } = await warehouse.openTable('t');
  expect(readdirSync(location).map((name) => readFileSync(join(location, name), 'utf8'))).toEqual([contents]);
});
