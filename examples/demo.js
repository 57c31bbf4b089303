// Loads a bucketed transactional table, changes it, compacts it, and shows its folder after each step.

import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openWarehouse } from 'skep';

const folder = await mkdtemp(join(tmpdir(), 'skep-demo-'));
// By default, upkeep runs in the background and replaced files stay for a day. Here each step is taken by hand.
const warehouse = await openWarehouse(folder, { upkeep: false, retentionMs: 0 });

await warehouse.sql(`
  CREATE TABLE stock (id BIGINT, shed STRING, jars INT)
  CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional' = 'true')`);
const table = await warehouse.openTable('stock');

async function step(title, work) {
  await work();
  const { rows } = await warehouse.sql('SELECT count(*) AS n, sum(jars) AS jars FROM stock');
  console.log(`\n${title}: ${rows[0].n} rows, ${rows[0].jars} jars`);
  for (const directory of (await readdir(table.location)).sort()) {
    const files = (await readdir(join(table.location, directory))).filter((name) => name.startsWith('bucket_'));
    console.log(`  ${directory.padEnd(40)} ${files.join(' ')}`);
  }
}

const sheds = ['east', 'west', 'north'];
const rows = Array.from({ length: 300_000 }, (_, id) => ({ id, shed: sheds[id % sheds.length], jars: id % 10 }));

await step('INSERT', () => table.insert(rows));
await step('UPDATE', () => warehouse.sql('UPDATE stock SET jars = jars + 1 WHERE shed = ?', ['east']));
await step('DELETE', () => warehouse.sql('DELETE FROM stock WHERE jars = 0'));
await step('Minor compaction', () => table.compact('minor').then(() => warehouse.upkeep.clean()));
await step('Major compaction', () => table.compact('major').then(() => warehouse.upkeep.clean()));

await warehouse.close();
await rm(folder, { recursive: true });
