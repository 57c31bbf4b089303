// Damages files that skep wrote. Reading one must end, in rows or a SkepError, within bounded memory.
// `npm run fuzz` does a long run, and SEED picks other cases.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isNested } from '../../src/formats/batch/types.ts';
import { call, column, formatSchema, literal, openFile, SkepError, scalarAt } from '../../src/formats/index.ts';
import { arbitraryBatch, arbitrarySchema, checkBatch } from '../../src/testing/index.ts';
import { FORMATS, writeBytes } from '../support/formats.ts';

const RUNS = Number(process.env.FUZZ_RUNS ?? 300);
const RUNS_PER_FILE = 25;
/** A damaged count may stand for any number of nulls or repeats, which is not an error. */
const MOST_ROWS = 200_000;
const MOST_RESIDENT_BYTES = 1 << 30;

const edit = fc.record({
  kind: fc.constantFrom('flip', 'flip', 'set', 'set', 'saturate', 'remove', 'insert', 'truncate'),
  // Metadata lies at the ends of a file.
  place: fc.oneof(
    { arbitrary: fc.noBias(fc.nat(9999)).map((n) => n / 10_000), weight: 3 },
    fc.noBias(fc.nat(1500)).map((n) => 1 - n / 10_000),
  ),
  byte: fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0x80, 0xff)),
});

function damaged(original, edits) {
  let bytes = Buffer.from(original);
  for (const { kind, place, byte } of edits) {
    const at = Math.floor(place * Math.max(0, bytes.length - 1));
    if (kind === 'flip') bytes[at] ^= 1 << (byte & 7);
    if (kind === 'set') bytes[at] = byte;
    if (kind === 'saturate') bytes.subarray(at, at + 1 + (byte & 7)).fill(0xff);
    if (kind === 'remove') bytes = Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + 1 + (byte & 7))]);
    if (kind === 'insert') bytes = Buffer.concat([bytes.subarray(0, at), Buffer.of(byte), bytes.subarray(at)]);
    if (kind === 'truncate') bytes = bytes.subarray(0, at);
  }
  return bytes;
}

/** Checksums would keep most damage from the decoders, and a filter is what reads indexes and bloom filters. */
const WRITER_OPTIONS = {
  orc: fc.record({
    rowIndexStride: fc.constantFrom(16, 10_000),
    dictionaryThreshold: fc.constantFrom(0, 1),
    bloomFilterColumns: fc.constantFrom('', '*'),
  }),
  parquet: fc.record({
    checksums: fc.constant(false),
    pageRows: fc.constantFrom(16, 10_000),
    pageVersion: fc.constantFrom(1, 2),
    dictionary: fc.boolean(),
    deltaEncoding: fc.boolean(),
    bloomFilterColumns: fc.constantFrom('', '*'),
  }),
};

function filterOn({ schema, columns, numRows }) {
  const [{ name, type }] = schema.fields;
  const value = isNested(type) ? null : scalarAt(columns[0], numRows - 1);
  return value === null ? call('isnull', [column(name, type)]) : call('=', [column(name, type), literal(type, value)]);
}

async function readRows(scan) {
  for await (const batch of scan) {
    checkBatch(batch);
    batch.slice(0, 100).toRows();
    batch.release();
  }
}

/** The message must name the file and the cause, which an error of the language itself does not. */
function checkFailure(error) {
  const isOfLanguage = [TypeError, RangeError, WebAssembly.RuntimeError].some((kind) => error.cause instanceof kind);
  const isAccident = isOfLanguage && error.message.endsWith(error.cause.message);
  if (!(error instanceof SkepError) || error.code === 'INTERNAL' || isAccident) throw error;
  expect(error.message).toContain('the given bytes');
}

async function readAll(bytes, options, original) {
  const file = await openFile(bytes, options);
  await file.describe().then(JSON.stringify, checkFailure);
  await readRows(file.scan({ limit: MOST_ROWS })).catch(checkFailure);
  if (formatSchema(file.schema) !== formatSchema(original.schema) || !(file.numRows < MOST_ROWS)) return;
  await readRows(file.scan({ where: filterOn(original) })).catch(checkFailure);
  await readRows(file.scan({ offset: original.numRows - 2 }));
}

test.each(Object.entries(FORMATS))('a damaged file of %s', async (_name, { options, codecs, kinds, scalars }) => {
  const files = arbitrarySchema({ kinds }).chain((schema) =>
    arbitraryBatch(schema, { minRows: 5, maxRows: 40, scalars }),
  );
  const compressions = fc.oneof(fc.constant(codecs[0]), fc.constantFrom(...codecs));
  const settings = WRITER_OPTIONS[options.format] ?? fc.constant({});
  const damages = fc.array(fc.array(edit, { minLength: 1, maxLength: 3 }), {
    minLength: RUNS_PER_FILE,
    maxLength: RUNS_PER_FILE,
  });
  const isSelfDescribing = /orc|parquet|arrow|avro/.test(options.format);
  await fc.assert(
    fc.asyncProperty(files, compressions, settings, damages, async (batch, compression, setting, editLists) => {
      const all = { ...options, ...setting, compression, schema: batch.schema };
      const bytes = await writeBytes(batch, all).catch(() => fc.pre(false));
      for (const edits of editLists) {
        const readOptions = isSelfDescribing ? { format: options.format } : all;
        await readAll(damaged(bytes, edits), readOptions, batch).catch(checkFailure);
        expect(process.memoryUsage.rss()).toBeLessThan(MOST_RESIDENT_BYTES);
      }
    }),
    { numRuns: RUNS / RUNS_PER_FILE, endOnFailure: true },
  );
});
