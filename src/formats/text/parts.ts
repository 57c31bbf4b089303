// Sharing a file of text among threads, and reading one share.

import { Arena } from '../batch/arena.ts';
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

/** How to find a record's start in the middle of a file: at a line's start, and perhaps only that of a likely line. */
export interface Alignment {
  readonly lines: Framing;
  isRecord?(line: Uint8Array): boolean;
}

/** Neighbouring parts both ask this, so each record falls to exactly one. */
async function recordStart(file: InputFile, offset: number, { lines, isRecord }: Alignment): Promise<number> {
  if (offset === 0 || offset === file.size) return offset;
  const reader = new RecordReader(rangeSource(file, offset - 1, file.size), lines, offset - 1);
  await reader.skipRecords(1);
  if (!isRecord) return reader.position;
  const { data, starts, ends } = lines.split(await reader.peek(64 << 10, 0, new Arena()), new Arena());
  return reader.position + (starts.find((start, line) => isRecord(data.subarray(start, ends[line]))) ?? 0);
}

/** A reader of a range's records. At the start of the file it skips a byte-order mark. */
export async function openRange(
  file: InputFile,
  range: TextRange,
  framing: Framing,
  alignment: Alignment,
): Promise<RecordReader> {
  const start = await recordStart(file, range.offset, alignment);
  const end = Math.max(start, await recordStart(file, range.offset + range.bytes, alignment));
  const reader = new RecordReader(
    isPlain(range) ? rangeSource(file, start, end) : openSource(file, range),
    framing,
    start,
  );
  if (start === 0) await reader.skipByteOrderMark();
  return reader;
}

/** Names the line that holds a position. It reads the file up to there, which only an error is worth. */
export async function lineAt(file: InputFile, coding: TextCoding, lines: Framing, position: number): Promise<string> {
  const reader = new RecordReader(openSource(file, coding), lines);
  return `line ${await reader.skipRecords(Number.POSITIVE_INFINITY, position + 1)}`;
}
