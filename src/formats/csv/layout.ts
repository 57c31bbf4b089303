// Telling a CSV file's delimiter, header and columns from its first records.

import { Arena } from '../batch/arena.ts';
import { asBuffer } from '../batch/column.ts';
import { type Field, findField, type Schema } from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import { errorAtPosition, findBadUtf8, readSample, type Sample } from '../infer/sample.ts';
import { asciiCharacter, invalidSetting } from '../serde/properties.ts';
import { quoteText, sliceRecords } from '../serde/records.ts';
import type { InputFile } from '../storage/storage.ts';
import { LINES } from '../text/framing.ts';
import { lineAt, openSource, type TextCoding } from '../text/parts.ts';
import { RecordReader } from '../text/record-reader.ts';
import type { ByteRanges } from '../values/spans.ts';
import { type CsvOptions, NULL_TEXT } from './options.ts';
import { inferReading, type Reading, readingOfType, type Spelling } from './spelling.ts';
import { countFields, csvFraming, type Dialect, readCells } from './split.ts';

export interface CsvColumn extends Field {
  /** Its place in a record. */
  readonly index: number;
  readonly spelling: Spelling;
}

export interface CsvLayout {
  readonly dialect: Dialect;
  readonly columns: readonly CsvColumn[];
  /** The fields in a record. */
  readonly width: number;
  /** Where in the text the rows start. */
  readonly position: number;
  readonly isInferred: boolean;
  readonly shortRows: boolean;
}

type Row = readonly (string | null)[];

const DELIMITERS = [...',;\t|'].map((character) => character.charCodeAt(0));
/** The header is looked for among this many records. */
const LEADING_RECORDS = 100;

function leadingRecords(bytes: Uint8Array, delimiter: number): ByteRanges {
  return sliceRecords(csvFraming(delimiter).split(bytes, new Arena()), 0, LEADING_RECORDS);
}

/** The delimiter that splits most records, and then into most fields. Excel may name it in a first line. */
function findDelimiter(bytes: Uint8Array): number {
  const named = /^sep=(.)[\r\n]/i.exec(asBuffer(bytes).toString('latin1', 0, 6));
  if (named) return named[1].charCodeAt(0);
  const scores = DELIMITERS.map((delimiter) => {
    const counts = countFields(leadingRecords(bytes, delimiter), { delimiter, skipsSpaces: false, nullText: '' });
    const split = counts.filter((count) => count > 1);
    const fields = split.toSorted()[split.length >> 1] ?? 0;
    return { delimiter, records: 2 * split.length >= counts.length ? split.length : 0, fields };
  });
  const [best] = scores.sort((a, b) => b.records - a.records || b.fields - a.fields);
  return best.records > 0 ? best.delimiter : DELIMITERS[0];
}

function rowsOf(records: ByteRanges, dialect: Dialect): Row[] {
  const counts = countFields(records, dialect);
  const cells = readCells(records, dialect, Math.max(0, ...counts));
  return Array.from(counts, (count, row) => cells.slice(0, Math.max(count, 0)).map((column) => column[row]));
}

/** Blanks, letter case and the marks between words make no difference to a name. */
function nameKey(name: string | null): string {
  return (name ?? '').toLowerCase().replace(/[\s_-]/g, '');
}

/** The header's index among the rows, or -1. A title or note above it has only a field or two. */
function findHeader(rows: readonly Row[], { header, skipLines, schema }: CsvOptions): number {
  if (header === false) return -1;
  if (schema) {
    const keys = new Set(schema.fields.map(({ name }) => nameKey(name)));
    const named = rows.findIndex(
      (row) => 2 * row.filter((cell) => keys.has(nameKey(cell))).length > Math.min(keys.size, row.length),
    );
    // Rows above a header have fewer fields, or else they are data and it is no header.
    const isHeader = named >= 0 && rows.slice(0, named).every((row) => row.length < rows[named].length);
    if (isHeader || !header) return isHeader ? named : -1;
  }
  if (skipLines !== undefined) return 0;
  const lengths = rows.map((row) => row.length).sort((a, b) => a - b);
  const usual = lengths[lengths.length >> 1];
  return Math.max(
    0,
    rows.findIndex((row) => row.length >= Math.min(usual, 3)),
  );
}

function columnNames(header: Row, width: number): string[] {
  const taken = new Set<string>();
  return Array.from({ length: width }, (_, index) => {
    let name = header[index]?.trim() || `_c${index}`;
    while (taken.has(name.toLowerCase())) name = `${name}_${index}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** Where each given column lies: under its name, or in order if the header has none of the names. */
function placeColumns({ fields }: Schema, header: Row): number[] {
  const names = header.map((cell) => ({ name: cell?.trim() ?? '' }) as Field);
  const places = fields.map(({ name }) => {
    const exact = findField(names, name);
    return exact >= 0 ? exact : header.findIndex((cell) => nameKey(cell) === nameKey(name));
  });
  if (places.every((place) => place < 0)) return [...fields.keys()];
  const lacking = fields[places.indexOf(-1)];
  if (lacking) throw new SkepError('SCHEMA_MISMATCH', `its header has no column '${lacking.name}'`);
  return places;
}

function checkOptions({ dateOrder = 'dmy', decimalSeparator = '.', skipLines = 0 }: CsvOptions): void {
  if (!['dmy', 'mdy'].includes(dateOrder)) throw invalidSetting('dateOrder', dateOrder, 'dmy or mdy');
  if (!['.', ','].includes(decimalSeparator)) throw invalidSetting('decimalSeparator', decimalSeparator, "'.' or ','");
  if (!(Number.isInteger(skipLines) && skipLines >= 0))
    throw invalidSetting('skipLines', skipLines, 'a count of lines');
}

/** Whole records from after the skipped lines on, and their delimiter. */
async function sampleRecords(file: InputFile, options: CsvOptions): Promise<Sample & { delimiter: number }> {
  const head = await readSample(file, { ...options, sampleBytes: 64 << 10 }, LINES);
  const lines = new RecordReader(openSource(file, head.coding), LINES);
  await lines.skipRecords(options.skipLines ?? 0);
  const { delimiter: given } = options;
  const delimiter =
    given === undefined
      ? findDelimiter(await lines.peek(64 << 10, 0, new Arena()))
      : asciiCharacter('delimiter', given);
  return { ...(await readSample(file, options, csvFraming(delimiter), lines.position)), delimiter };
}

/** A first row that reads as the numbers and dates below it is more likely data than names. */
function looksLikeData(header: Row, readings: readonly Reading[], options: CsvOptions): boolean {
  const typed = [...readings.keys()].filter((index) => readings[index].type.kind !== 'string' && header[index]);
  return (
    typed.length > 0 &&
    typed.every((index) => inferReading([header[index]?.trim() ?? ''], options).type.kind !== 'string')
  );
}

function readColumn(cells: Row, field: Field | undefined, options: CsvOptions): Reading {
  const rows = [...cells.keys()].filter((row) => cells[row]?.trim());
  const texts = rows.map((row) => (cells[row] as string).trim());
  const reading = field ? readingOfType(texts, field.type, options) : inferReading(texts, options);
  return reading.doubt ? { ...reading, doubt: { ...reading.doubt, row: rows[reading.doubt.row] } } : reading;
}

export async function findLayout(
  file: InputFile,
  given: CsvOptions,
): Promise<CsvLayout & { coding: TextCoding; hasLineInField: boolean }> {
  checkOptions(given);
  const { coding, bytes, position, delimiter } = await sampleRecords(file, given);
  const options = { ...given, delimiter: String.fromCharCode(delimiter) };
  const { schema } = options;
  const records = csvFraming(delimiter).split(bytes, new Arena());
  const positionOf = (record: number): number => position + (records.starts[record] ?? bytes.length);
  const ambiguous = async (record: number, cause: string): Promise<SkepError> =>
    new SkepError('AMBIGUOUS_INPUT', `${await lineAt(file, coding, LINES, positionOf(record))}${cause}`);
  const fault = findBadUtf8(records);
  if (fault) throw await errorAtPosition(file, coding, positionOf(fault.record), fault);

  const spaced = { delimiter, skipsSpaces: false, nullText: options.nullText ?? NULL_TEXT };
  const rows = rowsOf(sliceRecords(records, 0, LEADING_RECORDS), spaced);
  const headerRow = findHeader(rows, options);
  const header = rows[headerRow] ?? [];
  const dialect = {
    ...spaced,
    skipsSpaces: header.length > 1 && hasSpacedDelimiters(records, headerRow, options.delimiter),
  };
  const data = sliceRecords(records, headerRow + 1, records.starts.length);
  const places = schema && placeColumns(schema, header);
  const width = places
    ? Math.max(header.length, places.length)
    : header.length || Math.max(0, ...rows.map((row) => row.length));
  if (width === 0) throw new SkepError('AMBIGUOUS_INPUT', 'it has no rows to tell the columns from; give a schema');

  const cells = readCells(data, dialect, width);
  const indexes = places ?? [...cells.keys()];
  const names = schema?.fields.map(({ name }) => name) ?? columnNames(header, width);
  const readings = indexes.map((index, column) => readColumn(cells[index], schema?.fields[column], options));
  if (!schema && options.header === undefined && looksLikeData(header, readings, options)) {
    throw await ambiguous(headerRow, ' may be a header or data; give the header option as true or false');
  }
  for (const [column, { doubt }] of readings.entries()) {
    if (!doubt) continue;
    const value = quoteText(cells[indexes[column]][doubt.row] ?? '');
    const cause = `, column '${names[column]}': ${value} can be read in two ways; give the option ${doubt.remedy}`;
    throw await ambiguous(headerRow + 1 + doubt.row, cause);
  }
  return {
    coding,
    dialect,
    columns: readings.map(({ type, spelling }, column) => ({
      name: names[column],
      type,
      spelling,
      index: indexes[column],
    })),
    width,
    position: positionOf(headerRow + 1),
    isInferred: !schema,
    shortRows: options.shortRows ?? false,
    hasLineInField: cells.some((column) => column.some((cell) => cell !== null && /[\r\n]/.test(cell))),
  };
}

/** Whether a space follows every delimiter in the header. */
function hasSpacedDelimiters({ data, starts, ends }: ByteRanges, header: number, delimiter: string): boolean {
  const fields = asBuffer(data).toString('latin1', starts[header], ends[header]).split(delimiter);
  return fields.slice(1).every((field) => field.startsWith(' '));
}
