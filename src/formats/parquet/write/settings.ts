// Named options and Hive's table properties, checked and with their defaults.

import { type NumberRule, SettingReader } from '../../encode/setting-reader.ts';
import { TIMESTAMP_UNITS } from '../../time/ticks.ts';
import type { Codec } from '../metadata.ts';
import type { ParquetOptions, TimestampStorage } from '../options.ts';

const MiB = 1 << 20;

/** The framed LZ4 is deprecated, so both of its names give the raw one. */
const CODECS = new Map<string, Codec>([
  ['snappy', 'SNAPPY'],
  ['gzip', 'GZIP'],
  ['zstd', 'ZSTD'],
  ['brotli', 'BROTLI'],
  ['lz4', 'LZ4_RAW'],
  ['lz4_raw', 'LZ4_RAW'],
  ['none', 'UNCOMPRESSED'],
  ['uncompressed', 'UNCOMPRESSED'],
]);
const CODEC_LEVELS: Partial<Record<Codec, NumberRule>> = {
  ZSTD: { property: 'parquet.compression.codec.zstd.level', least: 1, most: 22 },
  GZIP: { property: 'parquet.compression.codec.gzip.level', least: 1, most: 9 },
  BROTLI: { property: 'compression.brotli.quality', least: 0, most: 11 },
};
const FALSE_POSITIVE_RATE = { property: 'parquet.bloom.filter.fpp', least: 1e-9, most: 0.99, isFraction: true };
const PAGE_VERSIONS = new Map<string, 1 | 2>([
  ...['1', 'v1', 'parquet_1_0'].map((name) => [name, 1] as const),
  ...['2', 'v2', 'parquet_2_0'].map((name) => [name, 2] as const),
]);
const TIMESTAMPS = new Map([...TIMESTAMP_UNITS, 'int96' as const].map((name) => [name, name]));
const BLOOM_FILTER_OF_COLUMN = 'parquet.bloom.filter.enabled#';

export interface Settings {
  /** A table's files keep to the types and encodings that Hive, Trino and Spark all read. */
  readonly isInTable: boolean;
  readonly codec: Codec;
  readonly compressionLevel: number | undefined;
  readonly rowGroupBytes: number | undefined;
  readonly rowGroupRows: number;
  readonly pageBytes: number;
  readonly pageRows: number;
  readonly pageVersion: 1 | 2;
  readonly dictionary: boolean;
  readonly dictionaryBytes: number;
  readonly deltaEncoding: boolean;
  readonly checksums: boolean;
  readonly bloomFilterColumns: readonly string[] | 'all';
  readonly bloomFilterFpp: number;
  /** Undefined leaves it to the values. */
  readonly timestampUnit: TimestampStorage | undefined;
}

function bloomFilterColumnsOf(
  read: SettingReader<ParquetOptions>,
  { bloomFilterColumns, properties = {} }: ParquetOptions,
): Settings['bloomFilterColumns'] {
  const listed = read.names('bloomFilterColumns', 'parquet.bloom.filter.columns');
  if (listed.includes('*')) return 'all';
  if (bloomFilterColumns !== undefined) return listed;
  const isOn = (property: string): boolean => properties[property]?.toLowerCase() === 'true';
  if (isOn('parquet.bloom.filter.enabled')) return 'all';
  const enabled = Object.keys(properties).filter((key) => key.startsWith(BLOOM_FILTER_OF_COLUMN) && isOn(key));
  return [...listed, ...enabled.map((key) => key.slice(BLOOM_FILTER_OF_COLUMN.length))];
}

export function settingsOf(options: ParquetOptions): Settings {
  const read = new SettingReader(options);
  const isInTable = options.properties !== undefined;
  const codec = read.choice('compression', 'parquet.compression', CODECS) ?? 'SNAPPY';
  const pageVersion = read.choice('pageVersion', 'parquet.writer.version', PAGE_VERSIONS) ?? 1;
  const size = (option: keyof ParquetOptions, property: string): number | undefined =>
    read.number(option, { property, least: 1, most: 1024 * MiB });
  const level = read.compressionLevel('compressionLevel', codec.toLowerCase(), CODEC_LEVELS[codec]);
  return {
    isInTable,
    codec,
    compressionLevel: level ?? (codec === 'ZSTD' ? 1 : undefined),
    rowGroupBytes: size('rowGroupBytes', 'parquet.block.size'),
    rowGroupRows: size('rowGroupRows', 'parquet.block.row.count.limit') ?? MiB,
    pageBytes: size('pageBytes', 'parquet.page.size') ?? MiB,
    pageRows: size('pageRows', 'parquet.page.row.count.limit') ?? 32_768,
    pageVersion,
    dictionary: read.boolean('dictionary', 'parquet.enable.dictionary') ?? true,
    dictionaryBytes: size('dictionaryBytes', 'parquet.dictionary.page.size') ?? MiB,
    deltaEncoding: read.boolean('deltaEncoding', 'parquet.enable.delta') ?? (!isInTable || pageVersion === 2),
    checksums: read.boolean('checksums', 'parquet.page.write-checksum.enabled') ?? true,
    bloomFilterColumns: bloomFilterColumnsOf(read, options),
    bloomFilterFpp: read.number('bloomFilterFpp', FALSE_POSITIVE_RATE) ?? 0.01,
    timestampUnit:
      read.choice('timestampUnit', 'parquet.timestamp.unit', TIMESTAMPS) ?? (isInTable ? 'int96' : undefined),
  };
}
