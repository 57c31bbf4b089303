import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { corpus, hasCorpus } from '../support/folders.ts';
import { runScript } from './run-script.ts';

const cases = hasCorpus ? readdirSync(corpus('hive')).filter((name) => name !== 'README.md') : [];

describe.skipIf(!hasCorpus)('tables over files that Hive wrote', () => {
  test.each(cases)('%s prints as in Hive', async (name) => {
    const output = await runScript(readFileSync(corpus('hive', name, 'schema.sql'), 'utf8'), corpus('hive', name));
    expect(output).toBe(readFileSync(corpus('hive', name, 'expected.out'), 'latin1'));
  });
});
