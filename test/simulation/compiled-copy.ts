// The simulation runs as plain JavaScript in a temporary folder. Under a TypeScript loader every `import()` is a
// message to another thread, which would let real time decide the order of steps.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Fault } from './hive-faults.ts';
import type { Summary } from './main.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export class CompiledCopy {
  readonly folder = mkdtempSync(join(tmpdir(), 'skep-simulation-'));
  readonly main = join(this.folder, 'test/simulation/main.js');

  constructor() {
    copyFileSync(join(ROOT, 'package.json'), join(this.folder, 'package.json'));
    for (const name of ['node_modules', 'dist']) symlinkSync(join(ROOT, name), join(this.folder, name), 'junction');
    const options = ['--project', join(ROOT, 'test/simulation'), '--noCheck', '--outDir', this.folder];
    execFileSync(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc'), ...options], { stdio: 'inherit' });
  }

  simulate(first: number, count: number, ...flags: string[]): Summary {
    const command = [this.main, String(first), String(count), '--json', ...flags];
    return JSON.parse(
      spawnSync(process.execPath, command, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).stdout,
    );
  }

  /** The copy has the fault while `work` runs. */
  withFault<Result>({ file, sound, faulty }: Fault, work: () => Result): Result {
    const path = join(this.folder, file);
    const code = readFileSync(path, 'utf8');
    const parts = code.split(sound);
    assert.equal(parts.length, 2, `${file} no longer has \`${sound}\` exactly once`);
    writeFileSync(path, parts.join(faulty));
    try {
      return work();
    } finally {
      writeFileSync(path, code);
    }
  }

  remove(): void {
    rmSync(this.folder, { recursive: true });
  }
}
