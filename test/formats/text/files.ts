import { expect } from 'vitest';
import { createWriter } from '../../../src/formats/files/create-writer.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { BytesOutput } from '../../../src/formats/storage/bytes.ts';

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
