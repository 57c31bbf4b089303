import type { Batch } from '../formats/batch/batch.ts';
import type { Schema } from '../formats/batch/types.ts';
import { errorAt, SkepError } from '../formats/errors.ts';
import type { ScanOptions } from '../formats/files/scan.ts';
import { formatSchema } from '../formats/index.ts';
import { type InputFlags, openInput } from './inputs.ts';
import { type OutputFormat, printAll } from './print-rows.ts';
import { warnUnparsed } from './terminal.ts';

export type ScanFlags = InputFlags & Pick<ScanOptions, 'columns' | 'where' | 'limit' | 'threads'>;

/** `skep cat`: prints the rows of one or more inputs that have the same columns. */
export async function cat(
  paths: readonly string[],
  flags: ScanFlags & { readonly format?: OutputFormat },
): Promise<void> {
  const { columns, where, threads } = flags;
  const first = await openInput(paths[0], flags, false);
  const schema: Schema = first.scan({ columns }).schema;
  let { limit } = flags;

  async function* batches(): AsyncGenerator<Batch> {
    for (const [index, path] of paths.entries()) {
      const scan = (index === 0 ? first : await openInput(path, flags, false)).scan({ columns, where, limit, threads });
      if (formatSchema(scan.schema) !== formatSchema(schema)) {
        throw errorAt(
          path,
          new SkepError('SCHEMA_MISMATCH', `its columns are not those of ${paths[0]}; give --schema`),
        );
      }
      for await (const batch of scan) {
        limit &&= limit - batch.numRows;
        yield batch;
      }
      warnUnparsed(scan.unparsed);
    }
  }
  await printAll({ schema, batches: batches() }, flags.format);
}
