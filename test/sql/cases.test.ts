import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { runScript } from './run-script.ts';

// The outputs under hiveql/ are Apache Hive's.
describe.each(['sql', 'hiveql'])('spec/cases/%s', (suite) => {
  const folder = fileURLToPath(new URL(`../../spec/cases/${suite}`, import.meta.url));

  test.each(readdirSync(folder).filter((name) => name.endsWith('.sql')))('%s', async (name) => {
    const output = await runScript(readFileSync(join(folder, name), 'utf8'), folder);
    expect(output).toBe(readFileSync(join(folder, name.replace(/sql$/, 'out')), 'latin1'));
  });
});
