// skep on the same work through each way in: interfaces.js JSON

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { formatSchema, openFile, openWarehouse } from 'skep';
import { inBench } from '../processes.js';
import { createLike, saveRows } from './create.js';
import { drain, step } from './timing.js';

const { input, output, changes, folder, threads, objectRows } = JSON.parse(process.argv[2]);
const file = await openFile(input);
const path = join(folder, `interfaces-${file.numRows}`);
const warehouse = await openWarehouse(path, { upkeep: false, threads });
const command = (...args) =>
  execFileSync(process.execPath, [inBench('../dist/cli/main.js'), '--warehouse', path, ...args], { stdio: 'pipe' });
const KEY = ['l_orderkey', 'l_linenumber'];
const matches = KEY.map((name) => `t.${name} = s.${name}`).join(' AND ');

/** Times a change through the table API, and then its statement as SQL and as a command. */
async function change(name, call, statement) {
  await step(`${name}, table API`, call);
  await step(`${name}, SQL`, () => warehouse.sql(statement('by_sql')));
  await step(`${name}, command`, () => command('-e', statement('by_command')));
}

const tables = [];
for (const name of ['by_api', 'by_sql', 'by_command']) tables.push(await createLike(warehouse, file, name));
const [table] = tables;
await warehouse.sql(`CREATE TABLE source (${formatSchema(file.schema)}) STORED AS PARQUET`);
await warehouse.sql(`LOAD DATA LOCAL INPATH '${input}' INTO TABLE source`);

await step('load, table API', () => table.insert(file.scan()));
await step('load, SQL', () => warehouse.sql('INSERT INTO by_sql SELECT * FROM source'));
await step('load, command', () => command('import', input, '--table', 'by_command'));
await step('scan, table API', () => drain(table.scan()), 3);
await step('scan, SQL', async () => drain(await warehouse.query('SELECT * FROM by_sql')), 3);
await step('scan, row objects', () => table.scan({ limit: objectRows }).toArray(), 2);
await change(
  'update',
  () => table.update({ set: { l_shipmode: "'DRONE'" }, where: 'l_partkey % 100 = 0' }),
  (name) => `UPDATE ${name} SET l_shipmode = 'DRONE' WHERE l_partkey % 100 = 0`,
);
await change(
  'delete',
  () => table.delete({ where: 'l_partkey % 100 = 1' }),
  (name) => `DELETE FROM ${name} WHERE l_partkey % 100 = 1`,
);

// Distinct, since a merge refuses a key twice and the large file repeats its rows.
const merged = await createLike(warehouse, file, 'merged');
await warehouse.sql(
  'INSERT INTO merged SELECT DISTINCT * FROM source WHERE l_suppkey % 100 = 7 AND l_partkey % 100 <> 1',
);
await saveRows(merged, changes, threads);
const names = file.schema.fields.map(({ name }) => name);
await change(
  'merge',
  () => table.upsert(merged.scan(), { key: KEY }),
  (name) => `MERGE INTO ${name} t USING merged s ON ${matches}
    WHEN MATCHED THEN UPDATE SET ${names.map((column) => `${column} = s.${column}`)}
    WHEN NOT MATCHED THEN INSERT VALUES (${names.map((column) => `s.${column}`)})`,
);
await change(
  'compact',
  () => table.compact('major'),
  (name) => `ALTER TABLE ${name} COMPACT 'major' AND WAIT`,
);

const objects = await file.scan({ limit: objectRows }).toArray();
const byObjects = await createLike(warehouse, file, 'by_objects');
await step('load, row objects', () => byObjects.insert(objects));
for (const [index, each] of tables.entries()) await saveRows(each, `${output}-${index}.parquet`, threads);
await warehouse.close();
