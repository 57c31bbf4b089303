import type { FileFormat } from '../files/format.ts';
import type { ParquetOptions } from './options.ts';
import { readFooter } from './read/footer.ts';
import { type ParquetPart, planParts } from './read/plan.ts';
import { readRowGroup } from './read/row-group.ts';

/** Apache Parquet. docs/parquet.md describes its types and options. */
export const parquetFormat: FileFormat<ParquetPart, ParquetOptions> = {
  async open(input, options) {
    const file = await readFooter(input, options.int96TimeZone ?? options.properties?.['parquet.int96.time.zone']);
    return {
      schema: { fields: file.root.type.fields },
      // Some writers leave the footer's own count at 0.
      numRows: file.footer.rowGroups.reduce((sum, group) => sum + group.numRows, 0),
      metadata: file.writer.keyValues,
      plan: (request) => planParts(file, request),
      describe: async () => (await import('./read/describe.ts')).describeFile(file),
    };
  },
  readPart: readRowGroup,
  createWriter: async (output, options) => (await import('./write/writer.ts')).createParquetWriter(output, options),
};
