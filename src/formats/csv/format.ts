import { extname } from 'node:path';
import type { Batch } from '../batch/batch.ts';
import { findField } from '../batch/types.ts';
import type { FileFormat, FormatReader, ReadRequest } from '../files/format.ts';
import { exactBatches } from '../infer/sample.ts';
import { mostRecordsOfWidth } from '../serde/records.ts';
import type { InputFile } from '../storage/storage.ts';
import { LINES } from '../text/framing.ts';
import { openRange, planRanges, type TextRange } from '../text/parts.ts';
import { csvDecoder } from './decoder.ts';
import { type CsvLayout, findLayout } from './layout.ts';
import { type CsvOptions, QUOTE } from './options.ts';
import { csvFraming } from './split.ts';

type CsvPart = TextRange & CsvLayout;

const ENCODER = { module: new URL(`encoder${extname(import.meta.url)}`, import.meta.url).href, name: 'csvEncoding' };

async function openCsv(file: InputFile, options: CsvOptions): Promise<FormatReader<CsvPart>> {
  const { coding, hasLineInField, ...layout } = await findLayout(file, options);
  const delimiter = String.fromCharCode(layout.dialect.delimiter);
  return {
    schema: { fields: layout.columns.map(({ name, type }) => ({ name, type })) },
    plan: async () => planRanges(file, coding, !hasLineInField).map((range) => ({ ...range, ...layout })),
    describe: async () => ({ details: { delimiter, compression: coding.codec?.name ?? 'none' } }),
  };
}

/**
 * A line inside a quoted field seldom has paired quotes and a whole record's delimiters. If one does, and a part starts
 * there, the part before it ends inside the quotes, which is an error and never a wrong row.
 */
function isLikelyRecord(line: Uint8Array, { dialect, width }: CsvLayout): boolean {
  const count = (wanted: number): number => line.filter((byte) => byte === wanted).length;
  return count(QUOTE) % 2 === 0 && count(dialect.delimiter) >= width - 1;
}

async function* readCsv(file: InputFile, part: CsvPart, { schema }: ReadRequest): AsyncGenerator<Batch> {
  const columns = schema.fields.map(({ name }) => part.columns[findField(part.columns, name)]);
  const alignment = { lines: LINES, isRecord: (line: Uint8Array) => isLikelyRecord(line, part) };
  const reader = await openRange(file, part, csvFraming(part.dialect.delimiter), alignment);
  await reader.skipTo(part.position);
  yield* exactBatches(file, part, reader.decode(csvDecoder(part, columns), mostRecordsOfWidth(part.width)), schema);
}

function formatWith(defaults: CsvOptions): FileFormat<CsvPart, CsvOptions> {
  return {
    open: (file, options) => openCsv(file, { ...options, delimiter: options.delimiter ?? defaults.delimiter }),
    readPart: readCsv,
    async createWriter(output, { delimiter = defaults.delimiter, header = true, ...options }) {
      const { createTextWriter } = await import('../text/writer.ts');
      return createTextWriter(
        output,
        { ...options, delimiter, headerLines: Number(header), serde: ENCODER },
        'quoted lines',
      );
    },
  };
}

/** RFC 4180, and the ways in which people and spreadsheets depart from it. */
export const csvFormat: FileFormat<CsvPart, CsvOptions> = formatWith({});
/** The same with tabs. */
export const tsvFormat: FileFormat<CsvPart, CsvOptions> = formatWith({ delimiter: '\t' });
