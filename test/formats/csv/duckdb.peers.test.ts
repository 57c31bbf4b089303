import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createWriter } from '../../../src/formats/files/create-writer.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { tempFolder } from '../../support/folders.ts';
import { hasPython, python } from '../../support/peers.ts';

const COPY = `
import sys, duckdb
for source, target in zip(sys.argv[1::2], sys.argv[2::2]):
    reader = f"read_csv('{source}', allow_quoted_nulls = false)" if source.endswith("sv") else f"'{source}'"
    duckdb.sql(f"COPY (FROM {reader}) TO '{target}'")
`;

describe.skipIf(!hasPython)('DuckDB', () => {
  test('reads CSV and JSON that skep writes, and writes what skep reads', async () => {
    const schema = 'n BIGINT, d DOUBLE, s STRING, day DATE, ok BOOLEAN';
    const rows = [
      { n: 2n ** 63n - 1n, d: 1e-7, s: 'say "a,b"\n\\ 🐝', day: '1600-02-29', ok: true },
      { n: -1n, d: 0.1 + 0.2, s: '', day: null, ok: false },
      { n: null, d: null, s: null, day: '9999-12-31', ok: true },
    ];
    const folder = tempFolder();
    const pairs = ['csv', 'json', 'jsonl'].map((extension) =>
      ['ours', 'theirs'].map((name) => join(folder, `${name}.${extension}`)),
    );
    for (const [ours] of pairs) {
      const writer = await createWriter(ours, { schema });
      await writer.write(rows);
      await writer.close();
    }
    await python(COPY, ...pairs.flat());
    for (const [, theirs] of pairs) expect(await (await openFile(theirs, { schema })).scan().toArray()).toEqual(rows);
  });
});
