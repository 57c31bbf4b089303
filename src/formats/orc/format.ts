import type { FileFormat } from '../files/format.ts';
import type { OrcPart } from './read/plan.ts';
import { readOrcPart } from './read/read-part.ts';
import { openOrc } from './read/reader.ts';

/** Apache ORC. */
export const orcFormat: FileFormat<OrcPart> = {
  open: openOrc,
  readPart: readOrcPart,
  createWriter: async (output, options) => (await import('./write/writer.ts')).createOrcWriter(output, options),
};
