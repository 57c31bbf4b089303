// Finding the keys and values of a SequenceFile, however it is compressed.

import { Arena } from '../batch/arena.ts';
import { ByteReader } from '../binary/byte-reader.ts';
import { ByteWriter } from '../binary/byte-writer.ts';
import type { FileCursor, SyncedPart } from '../binary/file-cursor.ts';
import type { BlockCodec } from '../compression/codec.ts';
import { loadHadoopCodec } from '../compression/hadoop.ts';
import { corrupt } from '../errors.ts';
import { BATCH_BYTES } from '../files/format.ts';
import { LIMITS } from '../limits.ts';
import { sliceRecords } from '../serde/records.ts';
import type { InputFile } from '../storage/storage.ts';
import type { ByteRanges } from '../values/spans.ts';
import { cursorOfPart, passSyncs, readVint, type StoredHeader, SYNC_ESCAPE } from './header.ts';

/** Records as they are serialized. They last until the next run is asked for. */
export interface RecordRun {
  readonly keys: ByteRanges;
  readonly values: ByteRanges;
  /** Where in the file the run starts. */
  readonly offset: number;
}

const RECORD_HEAD_BYTES = 8;

function rangesIn(data: Uint8Array, edges: readonly number[], first: number, step: number): ByteRanges {
  const [starts, ends] = [new Int32Array(edges.length / step), new Int32Array(edges.length / step)];
  for (let row = 0; row < starts.length; row++) {
    starts[row] = edges[row * step + first];
    ends[row] = edges[row * step + first + 1];
  }
  return { data, starts, ends };
}

/** The whole records in the cursor's window, up to a sync marker at or after `end`. There is at least one. */
async function readRecords(cursor: FileCursor, { sync }: StoredHeader, end: number): Promise<RecordRun> {
  const offset = cursor.position;
  const head = await cursor.need(RECORD_HEAD_BYTES);
  const source = await cursor.need(RECORD_HEAD_BYTES + head.view.getUint32(head.at));
  const edges: number[] = [];
  while (cursor.has(RECORD_HEAD_BYTES)) {
    const length = source.view.getInt32(source.at);
    if (length === SYNC_ESCAPE) {
      const marker = source.bytes.subarray(source.at + 4, source.at + 4 + sync.length);
      if (cursor.position >= end || Buffer.compare(marker, sync) !== 0) break;
      source.pass(4 + sync.length);
      continue;
    }
    if (!cursor.has(RECORD_HEAD_BYTES + length)) break;
    source.pass(4);
    const keyLength = source.int32();
    edges.push(source.pass(keyLength), source.pass(length - keyLength), source.at);
  }
  return { keys: rangesIn(source.bytes, edges, 0, 3), values: rangesIn(source.bytes, edges, 1, 3), offset };
}

/** Values that were compressed one by one, in runs of a batch's size. */
function* inflateValues({ keys, values, offset }: RecordRun, codec: BlockCodec, arena: Arena): Generator<RecordRun> {
  for (let row = 0; row < values.starts.length; ) {
    const [first, out, edges] = [row, new ByteWriter(arena), [] as number[]];
    for (; row < values.starts.length && out.length < BATCH_BYTES; row++) {
      edges.push(out.length);
      out.copy(codec.decompress(values.data.subarray(values.starts[row], values.ends[row]), LIMITS.valueBytes.most));
      edges.push(out.length);
    }
    yield { keys: sliceRecords(keys, first, row), values: rangesIn(out.written(), edges, 0, 2), offset };
  }
}

/** A count, and then the keys' lengths, the keys, the values' lengths and the values, each compressed. */
async function readBlock(cursor: FileCursor, codec: BlockCodec, arena: Arena): Promise<RecordRun> {
  const offset = cursor.position;
  const count = await readVint(cursor);
  const inflateNext = async (): Promise<Uint8Array> =>
    arena.copy(codec.decompress(await cursor.take(await readVint(cursor)), LIMITS.blockBytes.most));
  const readRanges = async (): Promise<ByteRanges> => {
    const lengths = new ByteReader(await inflateNext());
    const data = new ByteReader(await inflateNext());
    if (count < 0 || count > lengths.end) throw corrupt(`the block at offset ${offset} claims ${count} records`);
    const offsets = arena.int32(count + 1);
    for (let row = 0; row < count; row++) offsets[row] = data.pass(lengths.vint());
    offsets[count] = data.at;
    if (data.at !== data.end || lengths.at !== lengths.end)
      throw corrupt(`the block at offset ${offset} holds more than its records`);
    return { data: data.bytes, starts: offsets.subarray(0, count), ends: offsets.subarray(1) };
  };
  return { keys: await readRanges(), values: await readRanges(), offset };
}

export async function* recordRuns(
  file: InputFile,
  header: StoredHeader,
  { start, end }: SyncedPart,
): AsyncGenerator<RecordRun> {
  const codec = header.codec && (await loadHadoopCodec(header.codec));
  const cursor = await cursorOfPart(file, header, start, end);
  const arena = new Arena();
  try {
    while (cursor && (await passSyncs(cursor, header, end))) {
      if (!codec) yield await readRecords(cursor, header, end);
      else if (header.isBlockCompressed) yield await readBlock(cursor, codec, arena);
      else yield* inflateValues(await readRecords(cursor, header, end), codec, arena);
      arena.release();
    }
  } finally {
    cursor?.close();
  }
}
