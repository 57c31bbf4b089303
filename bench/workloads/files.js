// skep on one file: files.js ACTION JSON

import assert from 'node:assert/strict';
import { rm, stat } from 'node:fs/promises';
import { createWriter, openFile } from 'skep';
import { bestSeconds, collect, drain, report } from './timing.js';

const { input, output, threads, readOptions, writeOptions, schemaFrom, copies = 1 } = JSON.parse(process.argv[3]);
const schema = schemaFrom && (await openFile(schemaFrom)).schema;
const open = () => openFile(input, { schema, ...readOptions });

async function writeAll(rows, rowSchema) {
  const writer = await createWriter(output, { schema: rowSchema, threads, ...writeOptions });
  await writer.write(rows);
  await writer.close();
}

async function timeWriting(load) {
  const file = await open();
  const source = await load(file.scan({ threads }));
  let seconds = Number.POSITIVE_INFINITY;
  for (let run = 0; run < 2; run++) {
    await rm(output, { force: true });
    seconds = Math.min(seconds, await bestSeconds(() => writeAll(source, file.schema), 1));
  }
  report({ seconds, bytes: (await stat(output)).size });
}

const actions = {
  async read() {
    const readAll = async () => drain((await open()).scan({ threads }));
    const firstSeconds = await bestSeconds(readAll, 1);
    report({ firstSeconds, seconds: Math.min(firstSeconds, await bestSeconds(readAll, 4)) });
  },
  async readRows() {
    report({ seconds: await bestSeconds(async () => (await open()).scan({ threads }).toArray(), 2) });
  },
  write: () => timeWriting(async (scan) => new Array(copies).fill(await collect(scan)).flat()),
  writeRows: () => timeWriting((scan) => scan.toArray()),
  convert: () => timeWriting((scan) => scan),
  async roundTrip() {
    const file = await open();
    const seconds = await bestSeconds(async () => {
      await writeAll(file.scan({ threads }), file.schema);
      const written = await openFile(output, { schema: file.schema, format: writeOptions.format });
      assert.equal(await drain(written.scan({ threads })), file.numRows);
    }, 1);
    report({ seconds });
  },
  /** Not timed: it lets another program check what skep read. */
  async copy() {
    const file = await open();
    await rm(output, { force: true });
    await writeAll(file.scan({ threads }), file.schema);
  },
};

await actions[process.argv[2]]();
