import type { FileFormat } from '../files/format.ts';
import type { TextOptions } from './options.ts';
import { openText, readText, type TextPart } from './reader.ts';

/** Hive's TEXTFILE: one record a line, read by any SerDe, and perhaps compressed as a whole. */
export const textFormat: FileFormat<TextPart, TextOptions> = {
  open: openText,
  readPart: readText,
  createWriter: async (output, options) => (await import('./writer.ts')).createTextWriter(output, options),
};
