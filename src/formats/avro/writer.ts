import { randomBytes } from 'node:crypto';
import { Arena } from '../batch/arena.ts';
import type { Batch } from '../batch/batch.ts';
import { structColumn } from '../batch/column.ts';
import type { StructType } from '../batch/types.ts';
import { ByteWriter } from '../binary/byte-writer.ts';
import { appendChunk, CHUNK_BYTES, CHUNK_ROWS, type EncodedChunk } from '../binary/chunk.ts';
import { crc32 } from '../binary/crc32.ts';
import { SYNC_BYTES } from '../binary/file-cursor.ts';
import type { CodecName } from '../compression/codec.ts';
import { loadCodec } from '../compression/codecs.ts';
import { SkepError } from '../errors.ts';
import { ChunkedWriter } from '../files/chunked-writer.ts';
import { matchFields } from '../files/evolution.ts';
import type { FormatWriteOptions, FormatWriter } from '../files/format.ts';
import { conformBatch } from '../rows/input.ts';
import type { OutputFile } from '../storage/storage.ts';
import { job } from '../workers/job.ts';
import { fieldsEncoder } from './encode.ts';
import { avroSchemaOf } from './from-hive.ts';
import { AVRO_CODECS, AVRO_MAGIC, type AvroOptions, givenSchema } from './options.ts';
import { type AvroRecord, parseAvroSchema } from './schema.ts';

const BLOCK_BYTES = 256 << 10;
const BLOCK_RECORDS = 1 << 16;

interface BlocksInput {
  readonly batches: readonly Batch[];
  readonly record: AvroRecord;
  readonly codec: CodecName | undefined;
  readonly sync: Uint8Array;
}

/** @loadedByName */
export async function encodeBlocks({ batches, record, codec: codecName, sync }: BlocksInput): Promise<EncodedChunk> {
  const codec = codecName && (await loadCodec(codecName));
  const [arena, work] = [new Arena(), new Arena()];
  const [out, block] = [new ByteWriter(arena, CHUNK_BYTES >>> 6), new ByteWriter(work)];
  let count = 0;
  const endBlock = (): void => {
    const stored = codec ? codec.compress(block.written()) : block.written();
    out.zigzag(count);
    out.zigzag(stored.length + (codecName === 'snappy' ? 4 : 0));
    out.copy(stored);
    if (codecName === 'snappy') out.int32(crc32(block.written()));
    out.copy(sync);
    block.length = 0;
    count = 0;
  };
  for (const batch of batches) {
    const { columns, arena: converted } = conformBatch(batch, record.type as StructType);
    const encode = fieldsEncoder(record.fields, columns, block, converted);
    for (let row = 0; row < batch.numRows; row++) {
      encode(row);
      if (++count === BLOCK_RECORDS || block.length >= BLOCK_BYTES) endBlock();
    }
    converted.release();
    batch.release();
  }
  if (count > 0) endBlock();
  work.release();
  return { arena, bytes: out.written() };
}

function headerOf(metadata: Record<string, string | Uint8Array>, sync: Uint8Array): Uint8Array {
  const out = new ByteWriter(new Arena());
  out.copy(AVRO_MAGIC);
  out.zigzag(Object.keys(metadata).length);
  for (const bytes of Object.entries(metadata)
    .flat()
    .map((part) => Buffer.from(part))) {
    out.zigzag(bytes.length);
    out.copy(bytes);
  }
  out.byte(0);
  out.copy(sync);
  return out.written();
}

function codecNameOf({ compression, properties }: AvroOptions): string {
  const wanted = compression ?? properties?.['avro.output.codec']?.toLowerCase() ?? 'snappy';
  const name = [...AVRO_CODECS].find(([stored, codec = 'none']) => wanted === stored || wanted === codec)?.[0];
  if (name) return name;
  throw new SkepError('INVALID_ARGUMENT', `Avro's compression is none, deflate, snappy, zstd or bzip2, not ${wanted}`);
}

export async function createAvroWriter(
  output: OutputFile,
  options: AvroOptions & FormatWriteOptions,
): Promise<FormatWriter> {
  const given = await givenSchema(options);
  const codecName = codecNameOf(options);
  const sync = randomBytes(SYNC_BYTES);
  const unit = options.timestampUnit ?? (options.properties ? 'ms' : undefined);
  const schemaFor = (batches: readonly Batch[]): { json: string; record: AvroRecord } => {
    const samples = batches.map(({ numRows, columns }) =>
      structColumn({ kind: 'struct', ...options.schema }, numRows, columns),
    );
    const json = given ?? avroSchemaOf(options.schema, samples, unit);
    return { json, record: parseAvroSchema(json, given ? 'INVALID_ARGUMENT' : 'UNSUPPORTED') };
  };
  let schema = schemaFor([]);
  matchFields(options.schema.fields, (schema.record.type as StructType).fields);
  let [hasRows, hasHeader] = [false, false];

  const writeHeader = async (): Promise<void> => {
    const own = {
      'avro.schema': schema.json,
      'avro.codec': codecName,
      'writer.time.zone': 'UTC',
      'writer.proleptic': 'true',
    };
    if (!hasHeader) await output.write([headerOf({ ...options.metadata, ...own }, sync)]);
    hasHeader = true;
  };
  return new ChunkedWriter<EncodedChunk>({
    chunkBytes: CHUNK_BYTES,
    expandsDictionaries: true,
    chunkRows: CHUNK_ROWS,
    threads: options.threads,
    encode(batches, bytes) {
      if (!hasRows) schema = schemaFor(batches);
      hasRows = true;
      return job(
        import.meta.url,
        encodeBlocks,
        { batches, record: schema.record, codec: AVRO_CODECS.get(codecName), sync },
        { bytes },
      );
    },
    async append(chunk) {
      await writeHeader();
      await appendChunk(output, chunk);
    },
    finish: writeHeader,
  });
}
