import type { StructType } from '../batch/types.ts';
import type { FileFormat } from '../files/format.ts';
import { type AvroOptions, givenSchema } from './options.ts';
import { type AvroPart, openAvro, readAvroPart } from './reader.ts';
import { parseAvroSchema } from './schema.ts';

export const avroFormat: FileFormat<AvroPart, AvroOptions> = {
  async declaredSchema(options) {
    const json = await givenSchema(options);
    return json === undefined
      ? undefined
      : { fields: (parseAvroSchema(json, 'INVALID_ARGUMENT').type as StructType).fields };
  },
  open: openAvro,
  readPart: readAvroPart,
  createWriter: async (output, options) => (await import('./writer.ts')).createAvroWriter(output, options),
};
