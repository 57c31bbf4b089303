import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { COMMAND, skep } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

function folderWith(files) {
  const cwd = tempFolder();
  mkdirSync(join(cwd, 'in'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, 'in', name), text);
  return cwd;
}

const LATE = `n\n${'1\n'.repeat(100)}007\n`;
const SMALL_SAMPLE = ['--read', 'sampleBytes=40'];

test.each(['-', 'in'])('convert starts again when a late row of %s breaks an inferred type', async (path) => {
  const cwd = folderWith({ 'a.csv': LATE });
  expect(await skep(['convert', path, 'out.csv', ...SMALL_SAMPLE], { cwd, input: LATE })).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect(readdirSync(cwd).sort()).toEqual(['in', 'out.csv']);
  expect((await skep(['cat', 'out.csv', '--format', 'csv'], { cwd })).stdout).toBe(LATE);
});

test('convert to standard output looks at every row first', async () => {
  expect((await skep(['convert', '-', '-', '--format', 'csv', ...SMALL_SAMPLE], { input: LATE })).stdout).toBe(LATE);
});

test.each([
  [
    { 'a.csv': 'n,zip,more\n1.5,007,x\n', 'b.csv': 'zip;N\n1,50;2\n', 'c.csv': '' },
    '{"n":1.5,"zip":"007","more":"x"}\n{"n":2.0,"zip":"1,50","more":null}\n',
  ],
  [
    { 'a.jsonl': '{"s":{"a":1.5}}', 'b.jsonl': '{"s":{"a":1,"b":true}}' },
    '{"s":{"a":1.5,"b":null}}\n{"s":{"a":1.0,"b":true}}\n',
  ],
])("a folder's columns hold the rows of all of %j", async (files, stdout) => {
  expect(await skep(['cat', 'in', '--format', 'jsonl'], { cwd: folderWith(files) })).toMatchObject({
    stdout,
    stderr: '',
  });
});

test('a folder of several formats is refused', async () => {
  const { stderr } = await skep(['cat', 'in'], { cwd: folderWith({ 'a.jsonl': '{"n":1}', 'b.csv': 'n\n1\n' }) });
  expect(stderr).toContain('it mixes the formats jsonl, csv');
});

test('a null text may look like a number', async () => {
  const { stdout } = await skep(['cat', '-', '--read', 'nullText=999', '--read', 'delimiter=\\t'], {
    input: 'a\tb\n999\t1\n',
  });
  expect(stdout).toBe('NULL\t1\n');
});

test('Ctrl-C removes the copy of standard input', async () => {
  const cwd = tempFolder();
  const child = spawn(process.execPath, [COMMAND, 'convert', '-', 'out.orc'], {
    cwd,
    env: { ...process.env, TMPDIR: cwd },
  });
  await vi.waitFor(() => expect(readdirSync(cwd, { recursive: true })).toHaveLength(2), { timeout: 60_000 });
  child.kill('SIGINT');
  expect([(await once(child, 'exit'))[0], readdirSync(cwd)]).toEqual([130, []]);
});
