// Sharing a file of text among threads, and reading one share.

import type { HadoopCodec } from '../compression/hadoop.ts';
import { filePieces, inflateFile } from '../compression/stream-read.ts';
import { SkepError } from '../errors.ts';
import { PART_BYTES, type Part } from '../files/format.ts';
import type { InputFile } from '../storage/storage.ts';
import { type ByteSource, rangeSource, streamSource } from './byte-source.ts';
import type { Framing } from './framing.ts';
import { RecordReader } from './record-reader.ts';

/** What lies between a file's bytes and UTF-8 text. With neither, the file can be read from any place. */
export interface TextCoding {
  readonly codec?: HadoopCodec;
  readonly encoding?: string;
}

/** The records that start in `bytes` bytes from `offset` on. */
export interface TextRange extends Part, TextCoding {
  readonly offset: number;
}

export function isPlain({ codec, encoding }: TextCoding): boolean {
  return !codec && !encoding;
}

export function wholeRange(file: InputFile, coding: TextCoding): TextRange {
  return { ...coding, offset: 0, bytes: file.size };
}

export function planRanges(file: InputFile, coding: TextCoding, canSplit: boolean): TextRange[] {
  const partBytes = canSplit && isPlain(coding) ? PART_BYTES : Math.max(file.size, 1);
  return Array.from({ length: Math.ceil(file.size / partBytes) }, (_, index) => {
    const offset = index * partBytes;
    return { ...coding, offset, bytes: Math.min(partBytes, file.size - offset) };
  });
}

async function* transcode(pieces: AsyncIterable<Uint8Array>, encoding: string): AsyncGenerator<Uint8Array> {
  const { default: iconv } = await import('iconv-lite');
  if (!iconv.encodingExists(encoding)) throw new SkepError('UNSUPPORTED', `the encoding '${encoding}' is unknown`);
  const decoder = iconv.getDecoder(encoding);
  for await (const piece of pieces) yield Buffer.from(decoder.write(piece));
  yield Buffer.from(decoder.end() ?? '');
}

/** All of a file's text. */
export function openSource(file: InputFile, coding: TextCoding): ByteSource {
  if (isPlain(coding)) return rangeSource(file, 0, file.size);
  const pieces = coding.codec ? inflateFile(file, coding.codec) : filePieces(file);
  return streamSource(coding.encoding ? transcode(pieces, coding.encoding) : pieces);
}

/** Ranges that each start with a record, for records that only reading from the start can find. */
export async function planAtRecords(
  file: InputFile,
  position: number,
  framing: Framing,
  partBytes: number,
): Promise<TextRange[]> {
  const reader = new RecordReader(rangeSource(file, position, file.size), framing, position);
  const offsets = [0];
  while (reader.position + partBytes < file.size) {
    await reader.skipBlocks(reader.position + partBytes);
    if (reader.position < file.size) offsets.push(reader.position);
  }
  return offsets.map((offset, index) => ({ offset, bytes: (offsets[index + 1] ?? file.size) - offset }));
}

/** The range of the lines that start in another. Neighbours agree on where they meet, so each line falls to one. */
export async function alignToLines(file: InputFile, range: TextRange, lines: Framing): Promise<TextRange> {
  const lineStart = async (offset: number): Promise<number> => {
    if (offset === 0 || offset === file.size) return offset;
    const reader = new RecordReader(rangeSource(file, offset - 1, file.size), lines, offset - 1);
    await reader.skipRecords(1);
    return reader.position;
  };
  const offset = await lineStart(range.offset);
  return { ...range, offset, bytes: Math.max(0, (await lineStart(range.offset + range.bytes)) - offset) };
}

/** A reader of a range of whole records. At the start of the file it skips a byte-order mark. */
export async function openRange(file: InputFile, range: TextRange, framing: Framing): Promise<RecordReader> {
  const { offset, bytes } = range;
  const source = isPlain(range) ? rangeSource(file, offset, offset + bytes) : openSource(file, range);
  const reader = new RecordReader(source, framing, offset);
  if (offset === 0) await reader.skipByteOrderMark();
  return reader;
}

/** Names the line that holds a position. It reads the file up to there, which only an error is worth. */
export async function lineAt(file: InputFile, coding: TextCoding, lines: Framing, position: number): Promise<string> {
  const reader = new RecordReader(openSource(file, coding), lines);
  return `line ${await reader.skipRecords(Number.POSITIVE_INFINITY, position + 1)}`;
}
