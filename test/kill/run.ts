// The long form of kills.test.ts: run.ts [KILLS]

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runKills } from './kills.ts';

const kills = Number(process.argv[2] ?? 1000);
if (!(Number.isInteger(kills) && kills > 0)) throw new Error(`'${process.argv[2]}' is not a number of kills`);

const path = mkdtempSync(join(tmpdir(), 'skep-kills-'));
console.log(`The warehouse is ${path}, and stays after a failure.`);
const { killedIn, transfers, audits } = await runKills(
  path,
  kills,
  (done) => done % 50 === 0 && console.log(`${done} kills`),
);
rmSync(path, { recursive: true });
for (const [activity, count] of Object.entries(killedIn)) console.log(`Kills during ${activity}: ${count}`);
console.log(`${transfers} transfers committed, all ${audits} snapshots were exact, and the check is clean.`);
