// The header that SequenceFile and RCFile share.

import { Arena } from '../batch/arena.ts';
import { ByteWriter } from '../binary/byte-writer.ts';
import { FileCursor, NUMBER_BYTES, SYNC_BYTES } from '../binary/file-cursor.ts';
import { type HadoopCodec, hadoopCodecNamed } from '../compression/hadoop.ts';
import { corrupt, SkepError } from '../errors.ts';
import type { FormatOptions } from '../files/format.ts';
import { checkLimit } from '../limits.ts';
import type { InputFile } from '../storage/storage.ts';

/** In place of a record's length, it announces a sync marker. */
export const SYNC_ESCAPE = -1;

const SEQUENCE_VERSION = 6;
const RC_VERSION = 1;

export interface Header {
  /** Those of the key and the value. A newer RCFile has none. */
  readonly classNames?: readonly [string, string];
  readonly codec: HadoopCodec | undefined;
  readonly isBlockCompressed: boolean;
  readonly metadata: ReadonlyMap<string, Uint8Array>;
  readonly sync: Uint8Array;
}

export type StoredHeader = Header & { readonly byteLength: number };

export async function readVint(cursor: FileCursor): Promise<number> {
  return (await cursor.fill(NUMBER_BYTES)).vint();
}

async function readText(cursor: FileCursor): Promise<Buffer> {
  return Buffer.from(await cursor.take(await readVint(cursor)));
}

async function readMetadata(cursor: FileCursor): Promise<Map<string, Uint8Array>> {
  const count = (await cursor.need(4)).int32();
  checkLimit('columns', count);
  const metadata = new Map<string, Uint8Array>();
  for (let index = 0; index < count; index++) metadata.set(String(await readText(cursor)), await readText(cursor));
  return metadata;
}

export async function readHeader(file: InputFile): Promise<StoredHeader> {
  const cursor = new FileCursor(file, 0);
  const name = async (): Promise<string> => String(await readText(cursor));
  const flag = async (): Promise<boolean> => (await cursor.need(1)).byte() !== 0;
  const magic = String.fromCharCode(...(await cursor.take(3)));
  const [version] = await cursor.take(1);
  const isSequence = magic === 'SEQ';
  if (!isSequence && magic !== 'RCF') throw corrupt('it is neither a SequenceFile nor an RCFile');
  if (isSequence ? version < 4 || version > SEQUENCE_VERSION : version !== RC_VERSION) {
    throw new SkepError('UNSUPPORTED', `version ${version} of this format is not supported`);
  }
  const classNames = isSequence ? ([await name(), await name()] as const) : undefined;
  const isCompressed = await flag();
  const isBlockCompressed = isSequence && (await flag());
  const codec = isCompressed ? hadoopCodecNamed(version === 4 ? 'deflate' : await name()) : undefined;
  const metadata = isSequence && version < SEQUENCE_VERSION ? new Map() : await readMetadata(cursor);
  const sync = Uint8Array.from(await cursor.take(SYNC_BYTES));
  return { classNames, codec, isBlockCompressed, metadata, sync, byteLength: cursor.position };
}

export function headerBytes({ classNames, codec, isBlockCompressed, metadata, sync }: Header): Uint8Array {
  const out = new ByteWriter(new Arena());
  const text = (value: string | Uint8Array): void => {
    out.vlong(Buffer.byteLength(value));
    out.copy(Buffer.from(value));
  };
  out.copy(Buffer.from(classNames ? 'SEQ' : 'RCF'));
  out.byte(classNames ? SEQUENCE_VERSION : RC_VERSION);
  classNames?.forEach(text);
  out.byte(codec ? 1 : 0);
  if (classNames) out.byte(isBlockCompressed ? 1 : 0);
  if (codec) text(codec.classNames[0]);
  out.int32(metadata.size);
  [...metadata].flat().forEach(text);
  out.copy(sync);
  return out.written();
}

/** The escape and the marker, as they stand between records. */
export function syncMarker({ sync }: Header): Uint8Array {
  return Buffer.concat([Buffer.alloc(4, SYNC_ESCAPE), sync]);
}

/** A cursor at the first record that a part owns, if it owns any. */
export async function cursorOfPart(
  file: InputFile,
  header: StoredHeader,
  start: number,
  end: number,
): Promise<FileCursor | undefined> {
  const cursor = new FileCursor(file, start);
  if (start === header.byteLength || (await cursor.seek(syncMarker(header), end))) return cursor;
  cursor.close();
  return undefined;
}

/** Passes any sync markers, and says whether a record follows that belongs to a part ending at `end`. */
export async function passSyncs(cursor: FileCursor, { sync }: Header, end: number): Promise<boolean> {
  while (!cursor.atEnd) {
    const { view, at } = await cursor.need(4);
    if (view.getInt32(at) !== SYNC_ESCAPE) return true;
    const isLast = cursor.position >= end;
    cursor.skip(4);
    // The next part searches for this marker, and would pass over a damaged one in silence.
    await cursor.expectSync(sync);
    if (isLast) break;
  }
  return false;
}

export function codecOption({ compression, properties }: FormatOptions): HadoopCodec | undefined {
  return hadoopCodecNamed(compression ?? properties?.['mapreduce.output.fileoutputformat.compress.codec'] ?? 'none');
}

export function metadataOption(metadata: Readonly<Record<string, string | Uint8Array>> = {}): Map<string, Uint8Array> {
  return new Map(Object.entries(metadata).map(([key, value]) => [key, Buffer.from(value)]));
}
