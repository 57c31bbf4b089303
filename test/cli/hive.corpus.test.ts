// The command prints what real Hive and Trino printed for the same files.

import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { skep } from '../support/command.ts';
import { corpus, hasCorpus, tempFolder } from '../support/folders.ts';

const casesIn = (folder) => (hasCorpus ? readdirSync(corpus(folder)).filter((name) => name !== 'README.md') : ['none']);

describe.skipIf(!hasCorpus)('skep -f', () => {
  test.concurrent.for(casesIn('hive'))('%s', async (name) => {
    const folder = corpus('hive', name);
    const args = ['--warehouse', tempFolder(), '--hivevar', `dir=${folder}`, '-f', `${folder}/schema.sql`];
    const { status, stderr, bytes } = await skep(args);
    expect(status, stderr).toBe(0);
    expect(bytes.toString('latin1')).toBe(readFileSync(`${folder}/expected.out`, 'latin1'));
  });
});

describe.skipIf(!hasCorpus)('skep cat --valid-write-ids', () => {
  const sortedLines = (bytes) => bytes.toString('latin1').split('\n').sort();

  test.concurrent.for(casesIn('acid'))('%s', async (name) => {
    const folder = corpus('acid', name);
    for (const { validWriteIds, expected } of JSON.parse(readFileSync(`${folder}/snapshots.json`, 'utf8'))) {
      const { status, stderr, bytes } = await skep(['cat', `${folder}/table`, '--valid-write-ids', validWriteIds]);
      expect(status, stderr).toBe(0);
      expect(sortedLines(bytes), validWriteIds).toEqual(sortedLines(readFileSync(`${folder}/${expected}`)));
    }
  });
});
