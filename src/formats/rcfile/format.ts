import type { FileFormat } from '../files/format.ts';
import { openRc, type RcPart, readRcPart } from './reader.ts';

export const rcFormat: FileFormat<RcPart> = {
  open: openRc,
  readPart: readRcPart,
  createWriter: async (output, options) => (await import('./writer.ts')).createRcWriter(output, options),
};
