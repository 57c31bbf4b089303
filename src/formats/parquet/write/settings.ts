// Named options and Hive's table properties, checked and with their defaults.

import { SkepError } from '../../errors.ts';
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
const BOOLEANS = new Map([
  ['true', true],
  ['false', false],
]);
const PAGE_VERSIONS = new Map<string, 1 | 2>([
  ...['1', 'v1', 'parquet_1_0'].map((name) => [name, 1] as const),
  ...['2', 'v2', 'parquet_2_0'].map((name) => [name, 2] as const),
]);
const TIMESTAMPS = new Map<string, TimestampStorage>(
  (['auto', 'millis', 'micros', 'nanos', 'int96'] as const).map((name) => [name, name]),
);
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
  readonly timestamps: TimestampStorage;
}

/** Reads a setting from its option or else its property. Both go through their text, and so get the same checks. */
class SettingReader {
  readonly #options: ParquetOptions;

  constructor(options: ParquetOptions) {
    this.#options = options;
  }

  choice<T>(option: keyof ParquetOptions, property: string, choices: ReadonlyMap<string, T>): T | undefined {
    return this.#read(option, property, `one of ${[...choices.keys()].join(', ')}`, (text) => choices.get(text));
  }

  whole(option: keyof ParquetOptions, property: string, least = 1, most = 1024 * MiB): number | undefined {
    return this.#read(option, property, `a whole number from ${least} to ${most}`, (text) =>
      /^-?\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined,
    );
  }

  fraction(option: keyof ParquetOptions, property: string): number | undefined {
    return this.#read(option, property, 'between 0 and 1', (text) =>
      Number(text) > 0 && Number(text) < 1 ? Number(text) : undefined,
    );
  }

  #read<T>(
    option: keyof ParquetOptions,
    property: string,
    expected: string,
    parse: (text: string) => T | undefined,
  ): T | undefined {
    const given = this.#options[option] ?? this.#options.properties?.[property];
    if (given === undefined) return undefined;
    const value = parse(String(given).trim().toLowerCase());
    if (value !== undefined) return value;
    const name = this.#options[option] === undefined ? property : option;
    throw new SkepError('INVALID_ARGUMENT', `for Parquet, ${name} must be ${expected}, not '${given}'`);
  }
}

function namesIn(list: readonly string[] | string): readonly string[] {
  return Array.isArray(list) ? list : (String(list).match(/[^,\s]+/g) ?? []);
}

function bloomFilterColumnsOf({ bloomFilterColumns, properties = {} }: ParquetOptions): Settings['bloomFilterColumns'] {
  if (bloomFilterColumns !== undefined) return namesIn(bloomFilterColumns);
  const isOn = (property: string): boolean => properties[property]?.toLowerCase() === 'true';
  if (isOn('parquet.bloom.filter.enabled')) return 'all';
  const listed = namesIn(properties['parquet.bloom.filter.columns'] ?? []);
  const enabled = Object.keys(properties).filter((key) => key.startsWith(BLOOM_FILTER_OF_COLUMN) && isOn(key));
  return [...listed, ...enabled.map((key) => key.slice(BLOOM_FILTER_OF_COLUMN.length))];
}

function compressionLevelOf(read: SettingReader, codec: Codec, isGiven: boolean): number | undefined {
  if (codec === 'ZSTD') return read.whole('compressionLevel', 'parquet.compression.codec.zstd.level', 1, 22) ?? 1;
  if (codec === 'GZIP') return read.whole('compressionLevel', 'parquet.compression.codec.gzip.level', 1, 9);
  if (codec === 'BROTLI') return read.whole('compressionLevel', 'compression.brotli.quality', 0, 11);
  if (isGiven) throw new SkepError('INVALID_ARGUMENT', `compressionLevel does not go with ${codec.toLowerCase()}`);
  return undefined;
}

export function settingsOf(options: ParquetOptions): Settings {
  const read = new SettingReader(options);
  const isInTable = options.properties !== undefined;
  const codec = read.choice('compression', 'parquet.compression', CODECS) ?? 'SNAPPY';
  const pageVersion = read.choice('pageVersion', 'parquet.writer.version', PAGE_VERSIONS) ?? 1;
  return {
    isInTable,
    codec,
    compressionLevel: compressionLevelOf(read, codec, options.compressionLevel !== undefined),
    rowGroupBytes: read.whole('rowGroupBytes', 'parquet.block.size'),
    rowGroupRows: read.whole('rowGroupRows', 'parquet.block.row.count.limit') ?? MiB,
    pageBytes: read.whole('pageBytes', 'parquet.page.size') ?? MiB,
    pageRows: read.whole('pageRows', 'parquet.page.row.count.limit') ?? 32_768,
    pageVersion,
    dictionary: read.choice('dictionary', 'parquet.enable.dictionary', BOOLEANS) ?? true,
    dictionaryBytes: read.whole('dictionaryBytes', 'parquet.dictionary.page.size') ?? MiB,
    deltaEncoding: read.choice('deltaEncoding', 'parquet.enable.delta', BOOLEANS) ?? (!isInTable || pageVersion === 2),
    checksums: read.choice('checksums', 'parquet.page.write-checksum.enabled', BOOLEANS) ?? true,
    bloomFilterColumns: bloomFilterColumnsOf(options),
    bloomFilterFpp: read.fraction('bloomFilterFpp', 'parquet.bloom.filter.fpp') ?? 0.01,
    timestamps: read.choice('timestamps', 'parquet.timestamp.storage', TIMESTAMPS) ?? (isInTable ? 'int96' : 'auto'),
  };
}
