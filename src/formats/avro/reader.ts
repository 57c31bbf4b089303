// Reading Avro's container: a header, then blocks of a count, a size, the records and a sync marker.

import { Arena } from '../batch/arena.ts';
import type { Batch } from '../batch/batch.ts';
import { asBuffer, type Column, childrenOf } from '../batch/column.ts';
import { findField, type Schema, type StructType } from '../batch/types.ts';
import { ByteReader } from '../binary/byte-reader.ts';
import { ColumnBuilder } from '../binary/column-builder.ts';
import { crc32 } from '../binary/crc32.ts';
import { FileCursor, NUMBER_BYTES, SYNC_BYTES, type SyncedPart, syncedParts } from '../binary/file-cursor.ts';
import type { CodecName } from '../compression/codec.ts';
import { loadCodec } from '../compression/codecs.ts';
import { corrupt, SkepError } from '../errors.ts';
import { BATCH_BYTES, type FormatReader, type ReadRequest } from '../files/format.ts';
import { checkLimit, LIMITS } from '../limits.ts';
import { batchOf, mostRecords } from '../serde/records.ts';
import type { InputFile } from '../storage/storage.ts';
import { daysToProleptic, timestampsToProleptic } from '../time/calendar.ts';
import { timeZone } from '../time/zone.ts';
import { fieldsDecoder } from './decode.ts';
import { AVRO_CODECS, AVRO_MAGIC, type AvroOptions, givenSchema } from './options.ts';
import { type AvroRecord, parseAvroSchema } from './schema.ts';

interface Layout {
  readonly written: AvroRecord;
  readonly wanted: AvroRecord;
  readonly codec: CodecName | undefined;
  readonly sync: Uint8Array;
  /** Hive and Spark note when they stored times in their own zone or in the old calendar. */
  readonly zone: string | undefined;
  readonly isHybridCalendar: boolean;
}

export interface AvroPart extends SyncedPart {
  readonly layout: Layout;
}

const CHECKSUM_BYTES = 4;

async function readNumber(cursor: FileCursor): Promise<number> {
  return (await cursor.fill(NUMBER_BYTES)).zigzagInt();
}

async function readMetadata(cursor: FileCursor): Promise<Map<string, Buffer>> {
  const metadata = new Map<string, Buffer>();
  const readBytes = async (): Promise<Buffer> => Buffer.from(await cursor.take(await readNumber(cursor)));
  for (let count = await readNumber(cursor); count !== 0; count = await readNumber(cursor)) {
    if (count < 0) await readNumber(cursor);
    checkLimit('columns', metadata.size + Math.abs(count));
    for (let left = Math.abs(count); left > 0; left--) metadata.set(String(await readBytes()), await readBytes());
  }
  return metadata;
}

export async function openAvro(file: InputFile, options: AvroOptions): Promise<FormatReader<AvroPart>> {
  const cursor = new FileCursor(file, 0);
  if (Buffer.compare(await cursor.take(AVRO_MAGIC.length), AVRO_MAGIC) !== 0)
    throw corrupt('it is not an Avro container file');
  const metadata = await readMetadata(cursor);
  const text = (key: string): string | undefined => metadata.get(key)?.toString();
  const codecName = text('avro.codec') ?? 'null';
  if (!AVRO_CODECS.has(codecName)) throw new SkepError('UNSUPPORTED', `the Avro codec '${codecName}' is not supported`);
  const written = parseAvroSchema(text('avro.schema') ?? '', 'CORRUPT_FILE');
  const given = await givenSchema(options);
  const firstSync = cursor.position;
  const layout: Layout = {
    written,
    wanted: given === undefined ? written : parseAvroSchema(given, 'INVALID_ARGUMENT'),
    codec: AVRO_CODECS.get(codecName),
    sync: Uint8Array.from(await cursor.take(SYNC_BYTES)),
    zone: text('writer.time.zone'),
    isHybridCalendar: text('writer.proleptic') === 'false' || metadata.has('org.apache.spark.legacyDateTime'),
  };
  return {
    schema: { fields: (layout.wanted.type as StructType).fields },
    metadata,
    plan: async () => syncedParts(firstSync, file.size).map((part) => ({ ...part, layout })),
    describe: async () => ({ details: { compression: layout.codec ?? 'none' } }),
  };
}

async function inflate(stored: Uint8Array, name: CodecName | undefined, arena: Arena): Promise<Uint8Array> {
  if (!name) return stored;
  const packed = name === 'snappy' ? stored.subarray(0, -CHECKSUM_BYTES) : stored;
  const plain = (await loadCodec(name)).decompress(packed, LIMITS.blockBytes.most);
  if (name === 'snappy' && crc32(plain) !== asBuffer(stored).readUInt32BE(packed.length))
    throw corrupt('a block fails its checksum');
  return arena.copy(plain);
}

/** A block's bytes last until the next is asked for. */
async function* blocksOf(
  file: InputFile,
  { start, end, layout }: AvroPart,
): AsyncGenerator<{ count: number; source: ByteReader }> {
  const cursor = new FileCursor(file, start);
  const arena = new Arena();
  try {
    if (!(await cursor.seek(layout.sync, end))) return;
    for (
      cursor.skip(SYNC_BYTES);
      !cursor.atEnd && cursor.position - SYNC_BYTES < end;
      await cursor.expectSync(layout.sync)
    ) {
      const count = await readNumber(cursor);
      const source = new ByteReader(await inflate(await cursor.take(await readNumber(cursor)), layout.codec, arena));
      if (count < 0 || count > Math.max(source.end, 1 << 20))
        throw corrupt(`a block of ${source.end} bytes claims ${count} records`);
      yield { count, source };
      if (source.at !== source.end) throw corrupt('a block holds more than its records');
      arena.release();
    }
  } finally {
    cursor.close();
  }
}

function correctTimes(column: Column, layout: Layout): void {
  for (const child of childrenOf(column)) correctTimes(child, layout);
  if (column.layout !== 'fixed') return;
  if (column.type.kind === 'date' && layout.isHybridCalendar) daysToProleptic(column.values as Int32Array);
  if (column.type.kind !== 'timestamp') return;
  if (layout.zone) timeZone(layout.zone, 'tzdb').toWallClock(column.values as BigInt64Array);
  if (layout.isHybridCalendar) timestampsToProleptic(column.values as BigInt64Array);
}

/** Gathers records into one batch. */
class BatchBuilder {
  readonly #layout: Layout;
  readonly #schema: Schema;
  readonly #work = new Arena();
  readonly #builders: ColumnBuilder[];
  readonly #decode: (source: ByteReader) => void;
  readonly #mostRows: number;
  #bytes = 0;
  numRows = 0;

  constructor(layout: Layout, schema: Schema, expectedRows: number) {
    const all = layout.wanted.fields;
    const fields = schema.fields.map(({ name }) => all[findField((layout.wanted.type as StructType).fields, name)]);
    this.#layout = layout;
    this.#schema = schema;
    this.#mostRows = mostRecords(schema);
    this.#builders = fields.map(
      ({ node }) => new ColumnBuilder(node.type, Math.min(expectedRows, this.#mostRows), this.#work),
    );
    this.#decode = fieldsDecoder(layout.written, fields, this.#builders);
  }

  get isFull(): boolean {
    return this.numRows === this.#mostRows || this.#bytes >= BATCH_BYTES;
  }

  /** Reads up to `count` records, and gives how many are left. */
  add(source: ByteReader, count: number): number {
    let left = count;
    for (; left > 0 && !this.isFull; left--, this.numRows++) {
      const { at } = source;
      this.#decode(source);
      this.#bytes += source.at - at;
    }
    return left;
  }

  finish(): Batch {
    const arena = new Arena();
    const columns = this.#builders.map((builder) => builder.finish(arena));
    this.#work.release();
    for (const column of columns) correctTimes(column, this.#layout);
    return batchOf({ numRows: this.numRows, columns }, this.#schema, arena);
  }
}

export async function* readAvroPart(file: InputFile, part: AvroPart, { schema }: ReadRequest): AsyncGenerator<Batch> {
  let builder = new BatchBuilder(part.layout, schema, part.bytes >>> 6);
  for await (const { count, source } of blocksOf(file, part)) {
    for (let left = builder.add(source, count); builder.isFull; left = builder.add(source, left)) {
      yield builder.finish();
      builder = new BatchBuilder(part.layout, schema, builder.numRows);
    }
  }
  if (builder.numRows > 0) yield builder.finish();
}
