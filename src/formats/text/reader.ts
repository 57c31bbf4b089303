import { Arena } from '../batch/arena.ts';
import type { Batch } from '../batch/batch.ts';
import type { Schema } from '../batch/types.ts';
import type { HadoopCodec } from '../compression/hadoop.ts';
import { codecToRead, inflateFile } from '../compression/stream-read.ts';
import { type FormatReader, PART_BYTES, type Part, type ReadRequest } from '../files/format.ts';
import { batchOf, mostRecords, openDecoder, reportUnparsed, resolveSchema, sliceRecords } from '../serde/records.ts';
import type { DecodedRecords, RecordDecoder, SerDeOptions } from '../serde/serde.ts';
import type { InputFile } from '../storage/storage.ts';
import { rangeSource, streamSource } from './byte-source.ts';
import { LineReader } from './lines.ts';
import { type LineLayout, lineLayout, type TextOptions } from './options.ts';

/** The lines that start in `bytes` bytes from `offset` on. */
export interface TextPart extends Part {
  readonly offset: number;
  readonly codec: HadoopCodec | undefined;
  readonly options: TextOptions & SerDeOptions;
}

const FIRST_BLOCK_BYTES = 256 << 10;
const LEAST_BLOCK_BYTES = 4 << 10;
const MOST_BLOCK_BYTES = 2 << 20;
/** The share of a batch's most rows to aim for, which leaves room for lines that turn out shorter. */
const BLOCK_FILL = 0.9;

/** A part knows no line's number but its first, and cannot tell where a delimiter that may overlap itself starts. */
function canSplit({ delimiter, headerLines, footerLines }: LineLayout): boolean {
  return headerLines <= 1 && footerLines === 0 && (delimiter?.length ?? 1) === 1;
}

export async function openText(file: InputFile, given: TextOptions): Promise<FormatReader<TextPart>> {
  const options = await resolveSchema(given);
  const layout = lineLayout(options);
  const codec = await codecToRead(file, options.compression);
  // This refuses bad SerDe options now, rather than at the first row.
  await openDecoder(options, options.schema);
  const partBytes = !codec && canSplit(layout) ? PART_BYTES : Math.max(file.size, 1);
  const parts = Array.from({ length: Math.ceil(file.size / partBytes) }, (_, index) => {
    const offset = index * partBytes;
    return { offset, bytes: Math.min(partBytes, file.size - offset), codec, options };
  });
  return {
    schema: options.schema,
    plan: async () => parts,
    describe: async () => ({ details: { compression: codec?.name ?? 'none' } }),
  };
}

/** The first line start from `offset` on, or `limit` if there is none before it. */
async function lineStart(file: InputFile, offset: number, limit: number, { delimiter }: LineLayout): Promise<number> {
  if (offset === 0 || offset === limit) return offset;
  const { bytes } = await new LineReader(rangeSource(file, offset - 1, limit), delimiter).skipLines(1);
  return offset - 1 + bytes;
}

/** A part's lines, and the place in the file of the first. */
async function openLines(
  file: InputFile,
  part: TextPart,
  layout: LineLayout,
): Promise<{ lines: LineReader; start: number }> {
  if (part.codec)
    return { lines: new LineReader(streamSource(inflateFile(file, part.codec)), layout.delimiter), start: 0 };
  const partEnd = part.offset + part.bytes;
  const start = await lineStart(file, part.offset, partEnd, layout);
  const end = start < partEnd ? await lineStart(file, partEnd, file.size, layout) : start;
  return { lines: new LineReader(rangeSource(file, start, end), layout.delimiter), start };
}

/** Counting the lines of earlier parts means reading them, which only an error is worth. */
async function placeOfLine(file: InputFile, { options }: TextPart, start: number, line: number): Promise<string> {
  if (start > 0 && !options.strict) return `line ${line} after byte ${start}`;
  const earlier = new LineReader(rangeSource(file, 0, start), lineLayout(options).delimiter);
  return `line ${(await earlier.skipLines(Number.POSITIVE_INFINITY)).lines + line}`;
}

/** Each result is in the arena beside it. */
function* decodeBlock(
  block: Uint8Array,
  lines: LineReader,
  decoder: RecordDecoder,
  mostRows: number,
): Generator<[DecodedRecords, Arena]> {
  const arena = new Arena();
  const whole = lines.hasUsualEnds ? decoder.decodeLines?.(block, mostRows, arena) : undefined;
  if (whole) return yield [whole, arena];
  const records = lines.split(block, arena);
  for (let first = 0; first < records.starts.length; first += mostRows) {
    const rowsArena = new Arena();
    yield [decoder.decode(sliceRecords(records, first, first + mostRows), rowsArena), rowsArena];
  }
  arena.release();
}

/** Sizes each block by the lines of the last, so that it makes one batch. */
async function* decodeLines(
  lines: LineReader,
  { options }: TextPart,
  wanted: Schema,
): AsyncGenerator<[DecodedRecords, Arena]> {
  const decoder = await openDecoder(options, wanted);
  const { footerLines } = lineLayout(options);
  const mostRows = mostRecords(options.schema);
  const arena = new Arena();
  let block = await lines.read(FIRST_BLOCK_BYTES, footerLines, arena);
  while (block.length > 0) {
    let numRows = 0;
    for (const decoded of decodeBlock(block, lines, decoder, mostRows)) {
      numRows += decoded[0].numRows;
      yield decoded;
    }
    const fittingBytes = Math.ceil((BLOCK_FILL * mostRows * block.length) / numRows);
    arena.release();
    block = await lines.read(Math.min(Math.max(fittingBytes, LEAST_BLOCK_BYTES), MOST_BLOCK_BYTES), footerLines, arena);
  }
  arena.release();
}

export async function* readText(file: InputFile, part: TextPart, { schema }: ReadRequest): AsyncGenerator<Batch> {
  const layout = lineLayout(part.options);
  const { lines, start } = await openLines(file, part, layout);
  if (start === 0) await lines.skipByteOrderMark();
  let nextLine = 1 + (start === 0 ? (await lines.skipLines(layout.headerLines)).lines : 0);
  for await (const [decoded, arena] of decodeLines(lines, part, schema)) {
    const { unparsed } = decoded;
    const report =
      unparsed &&
      reportUnparsed(unparsed, await placeOfLine(file, part, start, nextLine + unparsed.record), part.options.strict);
    nextLine += decoded.numRows;
    yield batchOf(decoded, schema, arena, report);
  }
}
