import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { Batch } from '../../../src/formats/batch/batch.ts';
import { bytesColumn, fixedColumn } from '../../../src/formats/batch/column.ts';
import { INT, STRING } from '../../../src/formats/batch/types.ts';
import { ChunkedWriter } from '../../../src/formats/files/chunked-writer.ts';
import { createWriter } from '../../../src/formats/files/create-writer.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { localStorage } from '../../../src/formats/storage/local.ts';
import { job } from '../../../src/formats/workers/job.ts';
import { SharedCopies } from '../../../src/formats/workers/shared-copies.ts';
import { tempFolder } from '../../support/folders.ts';
import { FORMATS, readBatches, writeBytes } from '../../support/formats.ts';
import { echo, url, wait } from '../workers/tasks.ts';

const ROWS = 2001;
const TEXT_BYTES = 333;
const schema = {
  fields: [
    { name: 'n', type: INT },
    { name: 'text', type: STRING },
  ],
};
const letterOf = (round) => String.fromCharCode(97 + (round % 26));

/** One batch, filled anew each time that the writer asks for the next. */
function* refilled(rounds) {
  const values = new Int32Array(ROWS);
  const data = Buffer.alloc(ROWS * TEXT_BYTES);
  const offsets = Int32Array.from({ length: ROWS + 1 }, (_, row) => row * TEXT_BYTES);
  for (let round = 0; round < rounds; round++) {
    yield new Batch(schema, [
      fixedColumn(INT, values.fill(round)),
      bytesColumn(STRING, offsets, data.fill(letterOf(round))),
    ]);
  }
}

describe.each(Object.entries(FORMATS))('%s', (_name, { options }) => {
  test('a caller may reuse its memory after each batch of a write that is large enough for threads', async () => {
    const rounds = 20;
    const all = { ...options, schema, threads: 2 };
    const rows = (await readBatches(await writeBytes(refilled(rounds), all), all)).flatMap((batch) => batch.toRows());
    const isRight = ({ n, text }, row) => n === Math.floor(row / ROWS) && text === letterOf(n).repeat(TEXT_BYTES);
    expect([rows.length, rows.every(isRight)]).toEqual([rounds * ROWS, true]);
  });
});

describe.each([
  ['orc', { stripeSizeBytes: 1 << 20 }],
  ['parquet', { rowGroupBytes: 1 << 20 }],
])('%s in small chunks on threads', (format, options) => {
  async function writeTo(target) {
    const writer = await createWriter(target, { ...options, format, schema, threads: 2 });
    await writer.write(refilled(40));
    await writer.close();
  }

  test('comes out the same through shared memory, which only an output that takes it is given', async () => {
    const received = { plain: [], shared: [] };
    const sawShared = {};
    for (const [name, chunks] of Object.entries(received)) {
      const write = async (pieces) => {
        sawShared[name] ||= pieces.some(({ buffer }) => buffer instanceof SharedArrayBuffer);
        await setImmediate();
        chunks.push(Buffer.concat(pieces));
      };
      await writeTo({ name, takesSharedMemory: name === 'shared', write, close: async () => {} });
    }
    expect(sawShared).toEqual({ plain: false, shared: true });
    expect(Buffer.compare(Buffer.concat(received.shared), Buffer.concat(received.plain))).toBe(0);
  });

  test('can be given to a web API by a wrapper that spreads a local file', async () => {
    const path = join(tempFolder(), 'wrapped');
    const file = await localStorage().create(path);
    let digests = 0;
    async function write(pieces) {
      digests += (await Promise.all(pieces.map((piece) => crypto.subtle.digest('SHA-1', piece)))).length;
      await file.write(pieces);
    }
    await writeTo({ ...file, write });
    expect([file.takesSharedMemory, digests > 0]).toEqual([true, true]);
    expect((await openFile(path)).numRows).toBe(40 * ROWS);
  });
});

test('a few rows do not keep the memory of the many that a filter read', async () => {
  let heldBytes = 0;
  const writer = new ChunkedWriter({
    chunkBytes: 1 << 20,
    threads: 1,
    encode(batches) {
      heldBytes = batches[0].arena.byteLength;
      return job(url, echo, null, { bytes: 0 });
    },
    append: async () => {},
    finish: async () => {},
  });
  const arena = new Arena();
  const column = fixedColumn(INT, arena.int32(1 << 20).subarray(0, 10));
  await writer.write(new Batch({ fields: [schema.fields[0]] }, [column], { arena }), { owned: true });
  await writer.finish();
  expect(heldBytes).toBeGreaterThanOrEqual(40);
  expect(heldBytes).toBeLessThan(1 << 16);
});

test('an abort leaves the rows of a chunk that waits for a thread as they are, and then frees them', async () => {
  const numbers = (value) =>
    new Batch({ fields: [schema.fields[0]] }, [fixedColumn(INT, new Int32Array(1 << 20).fill(value))]);
  let open = () => {};
  const gate = new Promise((resolve) => {
    open = resolve;
  });
  const chunks = [];
  const writer = new ChunkedWriter({
    borrowsOutput: true,
    chunkBytes: 4 << 20,
    threads: 2,
    encode(batches) {
      chunks.push(batches[0].columns[0].values);
      return job(url, wait, chunks.length > 1 && gate, { bytes: 0, inline: true });
    },
    append: async () => {},
    finish: async () => {},
  });
  for (const value of [1, 2, 3]) await writer.write(numbers(value));
  const waiting = writer.write(numbers(4));
  await setImmediate();
  const aborted = writer.abort();
  const others = new SharedCopies();
  others.copy(numbers(-1));
  expect([chunks[3].buffer instanceof SharedArrayBuffer, chunks[3][0]]).toEqual([true, 4]);
  open();
  await Promise.all([waiting, aborted]);
  await setImmediate();
  const reused = [1, 2, 3, 4, 5].map((value) => others.copy(numbers(value)).columns[0].values.buffer);
  expect(reused.includes(chunks[3].buffer)).toBe(true);
  others.release();
});
