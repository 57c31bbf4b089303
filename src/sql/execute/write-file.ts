import type { Schema } from '../../formats/batch/types.ts';
import { type FormatChoice, loadFormat } from '../../formats/files/registry.ts';
import type { Storage } from '../../formats/storage/storage.ts';
import type { Batches } from './stage.ts';

/** Writes batches, which it releases, to a new file. Their columns are those of the format's schema, by position. */
export async function writeFile(
  storage: Storage,
  path: string,
  { format, options }: FormatChoice,
  batches: Batches,
): Promise<number> {
  const schema = options.schema as Schema;
  const output = await storage.create(path);
  const abandon = [() => output.abort()];
  let numRows = 0;
  try {
    const writer = await (await loadFormat(format)).createWriter(output, { ...options, schema });
    abandon.unshift(() => writer.abort());
    for await (const batch of batches) {
      numRows += batch.numRows;
      await writer.write(batch.withColumns(schema, batch.columns));
      batch.release();
    }
    await writer.finish();
    await output.close({ sync: true });
    return numRows;
  } catch (error) {
    for (const step of abandon) await step();
    throw error;
  }
}
