import type { CodecName } from '../compression/codec.ts';
import { SkepError } from '../errors.ts';
import type { FormatOptions } from '../files/format.ts';
import type { TimestampUnit } from '../time/ticks.ts';

export interface AvroOptions extends FormatOptions {
  /** The schema to read or write with, in Avro's JSON. Hive's property for it is `avro.schema.literal`. */
  readonly avroSchema?: string | object;
  /** The default is `ms`, which Hive reads, or for a loose file a finer unit if the first rows need it. */
  readonly timestampUnit?: TimestampUnit;
}

/** By the names that files use. */
export const AVRO_CODECS: ReadonlyMap<string, CodecName | undefined> = new Map([
  ['null', undefined],
  ['deflate', 'deflate'],
  ['snappy', 'snappy'],
  ['zstandard', 'zstd'],
  ['bzip2', 'bzip2'],
]);

export const AVRO_MAGIC: Uint8Array = Buffer.from('Obj\x01');

export function givenSchema({ avroSchema, properties }: AvroOptions): string | undefined {
  const given = avroSchema ?? properties?.['avro.schema.literal'];
  if (given !== undefined && given !== 'none') return typeof given === 'string' ? given : JSON.stringify(given);
  if ((properties?.['avro.schema.url'] ?? 'none') === 'none') return undefined;
  throw new SkepError('UNSUPPORTED', "avro.schema.url is not supported; put the schema's text in avro.schema.literal");
}
