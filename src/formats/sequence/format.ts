import type { FileFormat } from '../files/format.ts';
import { openSequence, readSequencePart, type SequenceOptions, type SequencePart } from './reader.ts';

export const sequenceFormat: FileFormat<SequencePart, SequenceOptions> = {
  open: openSequence,
  readPart: readSequencePart,
  createWriter: async (output, options) => (await import('./writer.ts')).createSequenceWriter(output, options),
};
