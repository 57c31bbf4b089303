// Damages files that skep wrote. Reading one must end, in rows or a SkepError, within bounded memory.
// `npm run fuzz` does a long run, and SEED picks other cases.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openFile, SkepError } from '../../src/formats/index.ts';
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
    fc.double({ min: 0, max: 1, noNaN: true }),
    fc.noBias(fc.nat(999)).map((n) => n / 1000),
    fc.nat(150).map((n) => 1 - n / 1000),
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

async function readAll(bytes, options) {
  const file = await openFile(bytes, options);
  JSON.stringify(await file.describe());
  for await (const batch of file.scan({ limit: MOST_ROWS })) {
    checkBatch(batch);
    batch.slice(0, 100).toRows();
    batch.release();
  }
}

test.each(Object.entries(FORMATS))('a damaged file of %s', async (_name, { options, codecs, kinds, scalars }) => {
  const files = arbitrarySchema({ kinds }).chain((schema) =>
    arbitraryBatch(schema, { minRows: 5, maxRows: 40, scalars }),
  );
  const compressions = fc.oneof(fc.constant(codecs[0]), fc.constantFrom(...codecs));
  const damages = fc.array(fc.array(edit, { minLength: 1, maxLength: 3 }), {
    minLength: RUNS_PER_FILE,
    maxLength: RUNS_PER_FILE,
  });
  const isSelfDescribing = /orc|parquet|arrow|avro/.test(options.format);
  await fc.assert(
    fc.asyncProperty(files, compressions, damages, async (batch, compression, editLists) => {
      const all = { ...options, compression, schema: batch.schema };
      const bytes = await writeBytes(batch, all).catch(() => fc.pre(false));
      for (const edits of editLists) {
        await readAll(damaged(bytes, edits), isSelfDescribing ? { format: options.format } : all).catch((error) => {
          if (
            !(error instanceof SkepError) ||
            error.code === 'INTERNAL' ||
            error.cause instanceof WebAssembly.RuntimeError
          )
            throw error;
          expect(error.message).toContain('the given bytes');
        });
        expect(process.memoryUsage.rss()).toBeLessThan(MOST_RESIDENT_BYTES);
      }
    }),
    { numRuns: RUNS / RUNS_PER_FILE, endOnFailure: true },
  );
});
