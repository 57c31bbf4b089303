import type { FileFormat, FormatWriteOptions, FormatWriter } from '../files/format.ts';
import { serdeNamed } from '../files/registry.ts';
import type { SampledOptions } from '../infer/sample.ts';
import type { OutputFile } from '../storage/storage.ts';
import type { RecordStyle } from '../text/writer.ts';
import { type JsonPart, openJson, readJson } from './reader.ts';

async function createJsonWriter(
  output: OutputFile,
  options: FormatWriteOptions,
  style: RecordStyle,
): Promise<FormatWriter> {
  const { createTextWriter } = await import('../text/writer.ts');
  return createTextWriter(output, { ...options, serde: serdeNamed('json') }, style);
}

/** Writes one object a line, and reads that or an array. */
export const jsonLinesFormat: FileFormat<JsonPart, SampledOptions> = {
  open: openJson,
  readPart: readJson,
  createWriter: (output, options) => createJsonWriter(output, options, 'lines'),
};

/** Writes one array of objects, and reads that or lines. */
export const jsonFormat: FileFormat<JsonPart, SampledOptions> = {
  ...jsonLinesFormat,
  createWriter: (output, options) => createJsonWriter(output, options, 'array'),
};
