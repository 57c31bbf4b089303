import type { FileFormat } from '../files/format.ts';
import { type ArrowPart, openArrow, readArrowPart } from './reader.ts';

function arrowWriting(layout: 'file' | 'stream'): FileFormat<ArrowPart> {
  return {
    open: openArrow,
    readPart: readArrowPart,
    createWriter: async (output, options) => (await import('./writer.ts')).createArrowWriter(output, options, layout),
  };
}

/** Each reads both of Arrow's IPC formats. */
export const arrowFormat: FileFormat<ArrowPart> = arrowWriting('file');
export const arrowStreamFormat: FileFormat<ArrowPart> = arrowWriting('stream');
