import { fileSystemError } from '../formats/storage/local.ts';
import type { OutputFile } from '../formats/storage/storage.ts';

/** Resolves once the bytes have left, so that a slow reader holds the writer back. */
export function print(chunk: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(chunk, (error) => (error ? reject(fileSystemError('standard output', error)) : resolve()));
  });
}

export const standardOutput: OutputFile = {
  name: 'standard output',
  async write(chunks) {
    for (const chunk of chunks) await print(chunk);
  },
  async close() {},
  async abort() {},
};
