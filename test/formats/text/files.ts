import fc from 'fast-check';
import { expect } from 'vitest';
import { formatSchema } from '../../../src/formats/batch/type-text.ts';
import { createWriter } from '../../../src/formats/files/create-writer.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { BytesOutput } from '../../../src/formats/storage/bytes.ts';
import { arbitraryBatch, arbitrarySchema, checkBatch, scalarRows } from '../../../src/testing/index.ts';

export async function scanText(contents, options, scanOptions = {}) {
  return (await openFile(Buffer.from(contents), { format: 'text', ...options })).scan(scanOptions);
}

/** The rows of a text file, each as an array. */
export async function read(contents, options, scanOptions = {}) {
  const rows = [];
  for await (const batch of await scanText(contents, options, scanOptions))
    rows.push(batch.toRows().map(Object.values));
  return rows.flat();
}

export async function write(rows, options) {
  const output = new BytesOutput();
  const writer = await createWriter(output, { format: 'text', ...options });
  await writer.write(rows);
  await writer.close();
  return Buffer.from(output.toBytes());
}

export const failure = (code, text) => ({ code, message: expect.stringContaining(text) });

/** Reads a file as parts of a few bytes each. */
export async function readInParts(format, file, partBytes, options) {
  const reader = await format.open(file, options);
  const request = { schema: reader.schema };
  const [whole] = await reader.plan(request);
  const rows = [];
  for (let offset = 0; offset < file.size; offset += partBytes) {
    const part = { ...whole, offset, bytes: Math.min(partBytes, file.size - offset) };
    for await (const batch of format.readPart(file, part, request)) rows.push(...batch.toRows().map(Object.values));
  }
  return rows;
}

/** Writes random batches with random options. Some may be refused, but many are not, and those read back exactly. */
export async function expectExactOrRefused(arbitraryOptions, { withUnions = true } = {}) {
  const batches = arbitrarySchema({ maxDepth: 3 })
    .filter((schema) => withUnions || !/uniontype/i.test(formatSchema(schema)))
    .chain((schema) => arbitraryBatch(schema, { maxRows: 6 }));
  let written = 0;
  await fc.assert(
    fc.asyncProperty(batches, arbitraryOptions, async (batch, more) => {
      const options = { ...more, schema: batch.schema };
      const text = await write(batch, options).catch((error) => void expect(error.code).toBe('INVALID_VALUE'));
      if (!text) return;
      written++;
      const results = [];
      for await (const result of await scanText(text, { ...options, strict: true })) results.push(result);
      results.forEach(checkBatch);
      expect(scalarRows(results)).toEqual(scalarRows([batch]));
    }),
    { numRuns: 200 },
  );
  expect(written).toBeGreaterThan(60);
}
