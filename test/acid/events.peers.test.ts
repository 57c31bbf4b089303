import { describe, expect, test } from 'vitest';
import { hasPython, python } from '../support/peers.ts';
import { numbered, TestTable, text } from './table.ts';

// Reads the given directories by Hive's rules, and checks each file's order and metadata on the way.
const MERGE_EVENTS = `
import glob, json, os, sys
import pyarrow.orc as orc
key = lambda event: (event['originalTransaction'], event['bucket'], event['rowId'])
rows, deleted = {}, set()
for folder in sys.argv[1:]:
    assert open(folder + '/_orc_acid_version').read() == '2'
    for path in glob.glob(folder + '/bucket_*'):
        file = orc.ORCFile(path)
        stripes = [file.read_stripe(index).to_pylist() for index in range(file.nstripes)]
        events = [event for stripe in stripes for event in stripe]
        assert [key(event) for event in events] == sorted(set(map(key, events)))
        assert all((event['bucket'] >> 16) & 4095 == int(path[-5:]) for event in events)
        assert file.metadata[b'hive.acid.key.index'].decode() == ''.join('%d,%d,%d;' % key(stripe[-1]) for stripe in stripes)
        counts = [sum(event['operation'] == operation for event in events) for operation in range(3)]
        assert file.metadata[b'hive.acid.stats'].decode() == '%d,%d,%d' % tuple(counts)
        deleted.update(key(event) for event in events if event['operation'] == 2 and event['row'] is None)
        rows.update((key(event), event['row']) for event in events if event['operation'] == 0)
print(json.dumps(sorted([row['id'], row['name'], *identity] for identity, row in rows.items() if identity not in deleted)))
`;

describe.skipIf(!hasPython)("Apache's C++ reader", () => {
  test('finds the same rows under the same identities, before and after compaction', async () => {
    const table = new TestTable('id INT, name STRING', { buckets: 3, properties: { 'orc.stripe.row.count': '500' } });
    await table.insert(numbered(0, 4000, (id) => ({ name: `n${id % 7}` })));
    await table.update({ name: text('new') }, table.where('id', '>=', 1000));
    await table.delete(table.where('id', '>=', 3500));
    for (const kind of [undefined, 'minor', 'major']) {
      if (kind) await table.compact(kind);
      const folders = new Set(table.files.map(({ directory }) => `${table.layout.path}/${directory}`));
      const found = JSON.parse(await python(MERGE_EVENTS, ...folders));
      expect(found.map(([id, name]) => ({ id, name }))).toEqual(
        numbered(0, 3500, (id) => ({ name: id < 1000 ? `n${id % 7}` : 'new' })),
      );
      const own = await table.rows({ columns: ['id', 'ROW__ID'] });
      expect(found.map((row) => row.slice(2))).toEqual(own.map(({ ROW__ID }) => Object.values(ROW__ID).map(Number)));
    }
  });
});
