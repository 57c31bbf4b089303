import { copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openTableDirectory } from '../../src/acid/index.ts';
import { corpus, hasCorpus, tempFolder } from '../support/folders.ts';
import { testCases } from './cases.ts';

function placed(sample, path) {
  const folder = tempFolder();
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  copyFileSync(corpus('public/acid', sample), join(folder, path));
  return folder;
}

const read = async (folder, options, columns) =>
  (await openTableDirectory(folder, options)).scan({ columns }).toArray();

describe.skipIf(!hasCorpus)("Trino's tables", () => {
  if (hasCorpus) testCases(corpus('acid'));
});

describe.skipIf(!hasCorpus)("Hive's files", () => {
  test('a streaming delta is visible write by write', async () => {
    const folder = placed('impala/streaming.orc', 'delta_0000001_0000002/bucket_00000');
    const writeIdsAt = async (validWriteIds) =>
      (await read(folder, { validWriteIds }, ['ROW__ID'])).map((row) => row.ROW__ID.writeid);
    expect(await writeIdsAt('t:2')).toEqual([1n, 1n, 2n, 2n]);
    expect(await writeIdsAt('t:1')).toEqual([1n, 1n]);
    expect(await writeIdsAt('t:2:::1')).toEqual([2n, 2n]);
  });

  test('a compacted base with lower-case event columns and no metadata needs no list', async () => {
    const folder = placed('impala/full_acid_schema_but_no_acid_version.orc', 'base_0000003_v0000020/bucket_00000');
    const rows = await read(folder, {}, ['i', 'ROW__ID.writeid']);
    expect(rows).toEqual([1, 2, 3].map((i) => ({ i, ROW__ID: { writeid: BigInt(i) } })));
  });

  test('an original file needs no list', async () => {
    const rows = await read(placed('impala/alltypes_non_acid.orc', '000000_0'), {});
    expect([rows.length, Object.keys(rows[0]).length]).toEqual([7300, 13]);
  });

  test("a delta from ORC's own tests", async () => {
    const folder = placed('orc/acid5k.orc', 'delta_0000012_0000012_0000/bucket_00000');
    expect(await read(folder, { validWriteIds: 't:12' })).toHaveLength(5000);
    expect(await read(folder, { validWriteIds: 't:11' })).toEqual([]);
  });
});
