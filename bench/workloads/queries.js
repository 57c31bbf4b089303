// skep on one query over a transactional `lineitem`: queries.js JSON

import { join } from 'node:path';
import { formatSchema, openFile, openWarehouse } from 'skep';
import { bestSeconds, report } from './timing.js';

const { input, folder, threads, sql } = JSON.parse(process.argv[2]);
const warehouse = await openWarehouse(join(folder, 'queries'), { upkeep: false, threads });
if (!(await warehouse.hasTable('lineitem'))) {
  const file = await openFile(input);
  await warehouse.sql(`CREATE TRANSACTIONAL TABLE lineitem (${formatSchema(file.schema)})
    CLUSTERED BY (l_orderkey) INTO 4 BUCKETS`);
  await (await warehouse.openTable('lineitem')).insert(file.scan());
}
const { rows } = await warehouse.sql(sql);
report({
  seconds: await bestSeconds(() => warehouse.sql(sql)),
  rows: rows.map((row) => Object.values(row).map(String)),
});
await warehouse.close();
