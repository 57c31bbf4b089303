// The least that some workloads can take: one part of each, done bare.

import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { localStorage } from 'skep';
import { dataset } from './processes.js';
import { digits } from './report.js';
import { rowsOf } from './suites/files.js';
import { bestSeconds } from './workloads/timing.js';

const COMMITS = 500;
const PARTITIONS = 10_000;
/** About the size of an ORC file with 100 rows of `lineitem`. */
const SMALL_FILE = Buffer.alloc(6 << 10);
const PIECE = Buffer.alloc(1 << 20);

/** For what the package does not export. */
async function importSource(path) {
  await import('../scripts/load-typescript.js');
  return import(`../src/${path}`);
}

/** The bodies of a Parquet file's pages, as stored. */
async function storedPages(path) {
  const { PageStream } = await importSource('formats/parquet/read/page-stream.ts');
  const { chunkOffset, readFooter } = await importSource('formats/parquet/read/footer.ts');
  const input = await localStorage().open(path);
  const { footer } = await readFooter(input);
  const pages = [];
  for (const { metadata } of footer.rowGroups.flatMap((group) => group.columns)) {
    const range = { offset: chunkOffset(metadata), length: metadata.compressedBytes };
    const stream = new PageStream(input, [range], { firstBytes: PIECE.length, largestBytes: PIECE.length });
    for (let page = await stream.next(); page; page = await stream.next()) pages.push(page.body.slice());
    await stream.close();
  }
  await input.close();
  return pages;
}

async function* snappyFloors(name, path) {
  const stored = await storedPages(path);
  const { snappyCodec } = await importSource('formats/compression/snappy.ts');
  const decompress = (page) => snappyCodec.decompress(page, Number.POSITIVE_INFINITY);
  const plain = stored.map((page) => decompress(page).slice());
  yield [`Decompress the Parquet pages of ${name}`, () => stored.forEach(decompress)];
  yield [`Compress the Parquet pages of ${name}`, () => plain.map((page) => snappyCodec.compress(page).length)];
}

function withFile(path, flags, work) {
  const file = fs.openSync(path, flags);
  work(file);
  fs.closeSync(file);
}

function writeSynced(path, bytes) {
  withFile(path, 'a', (file) => {
    fs.writeSync(file, bytes);
    fs.fsyncSync(file);
  });
}

/** Two files in a new folder, the two folders, and then the catalog's log. */
function commit(table, delta) {
  fs.mkdirSync(delta);
  for (const name of ['rows', 'version']) writeSynced(join(delta, name), SMALL_FILE);
  for (const folder of [delta, table]) withFile(folder, 'r', fs.fsyncSync);
  writeSynced(join(table, 'log'), SMALL_FILE);
}

function movePieces(path, flags, bytes, move) {
  withFile(path, flags, (file) => {
    for (let left = bytes; left > 0; left -= PIECE.length) move(file, PIECE.subarray(0, left));
  });
}

function readFloor(name, path) {
  const { size } = fs.statSync(path);
  return [`Read the bytes of ${name}`, () => movePieces(path, 'r', size, fs.readSync)];
}

function writeFloor(name, path, output) {
  const { size } = fs.statSync(path);
  const writeAnew = () => {
    fs.rmSync(output, { force: true });
    movePieces(output, 'w', size, fs.writeSync);
  };
  return [`Write as many bytes as ${name} has`, writeAnew];
}

function copyFloor(name, path, output) {
  const copyAnew = () => {
    fs.rmSync(output, { force: true });
    fs.copyFileSync(path, output);
    withFile(output, 'r', fs.fsyncSync);
  };
  return [`Copy ${name}, and sync it`, copyAnew];
}

function* commitFloors(folder) {
  let deltas;
  const commitAll = () => {
    const table = fs.mkdtempSync(join(folder, 'table-'));
    deltas = Array.from({ length: COMMITS }, (_, index) => join(table, `delta-${index}`));
    for (const delta of deltas) commit(table, delta);
  };
  yield [`The folders, files and syncs of ${COMMITS} commits`, commitAll];
  yield ['Read those files', () => deltas.map((delta) => fs.readFileSync(join(delta, 'rows')))];
}

/** A delta with two files in each partition's folder, and a sync of all four. */
async function fillPartition(partition) {
  const delta = join(partition, 'delta');
  await fs.promises.mkdir(delta, { recursive: true });
  for (const name of ['rows', 'version']) await fs.promises.writeFile(join(delta, name), SMALL_FILE, { flush: true });
  for (const folder of [delta, partition]) await localStorage().syncDirectory(folder);
}

async function partitionFloor(folder) {
  const { mapConcurrently } = await importSource('formats/workers/concurrency.ts');
  const fillAll = () => {
    const table = fs.mkdtempSync(join(folder, 'table-'));
    return mapConcurrently(Array(PARTITIONS).keys(), (index) => fillPartition(join(table, `partition-${index}`)));
  };
  return [`The folders, files and syncs of ${PARTITIONS.toLocaleString('en-US')} partitions, several at once`, fillAll];
}

async function* bareWork({ cache, rows, folder }) {
  const parquet = (name) => `${dataset(cache, name, rowsOf(name, rows))}.parquet`;
  for (const name of ['lineitem', 'events', 'wide', 'long-text']) yield* snappyFloors(name, parquet(name));
  const small = `${dataset(cache, 'lineitem', 1000)}.parquet`;
  const output = join(folder, 'bytes');
  for (const name of ['random', 'big-decimals']) yield readFloor(name, parquet(name));
  yield readFloor('1,000 rows', small);
  yield writeFloor('random', parquet('random'), output);
  yield writeFloor('a file of 1,000 rows', small, output);
  yield copyFloor('the ORC file of lineitem', `${dataset(cache, 'lineitem', rows)}.snappy.orc`, output);
  yield* commitFloors(folder);
  yield partitionFloor(folder);
  yield ['Start a thread that does nothing', () => once(new Worker('', { eval: true }), 'exit')];
}

/** Gives a Markdown table. */
export async function floors(run) {
  const lines = ['| Bare work | Seconds |', '| --- | --: |'];
  for await (const [name, work] of bareWork(run)) lines.push(`| ${name} | ${digits(await bestSeconds(work, 3))} |`);
  return lines.join('\n');
}
