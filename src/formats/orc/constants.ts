// The numbers that ORC's metadata uses.

import type { CodecName } from '../compression/codec.ts';

export const MAGIC = 'ORC';
/** Timestamps are stored as seconds from 2015-01-01 00:00:00 in the writer's time zone. */
export const TIMESTAMP_EPOCH_SECONDS = 1_420_070_400;
/** Each compressed chunk starts with `length << 1 | isOriginal`, low byte first. */
export const CHUNK_HEADER_BYTES = 3;

/** By the number in the postscript. `name` is what options and descriptions call it. */
export const COMPRESSIONS: readonly { readonly name: string; readonly codec?: CodecName }[] = [
  { name: 'none' },
  { name: 'zlib', codec: 'deflate' },
  { name: 'snappy', codec: 'snappy' },
  { name: 'lzo', codec: 'lzo' },
  { name: 'lz4', codec: 'lz4' },
  { name: 'zstd', codec: 'zstd' },
  { name: 'brotli', codec: 'brotli' },
];

export const StreamKind = {
  PRESENT: 0,
  DATA: 1,
  LENGTH: 2,
  DICTIONARY_DATA: 3,
  SECONDARY: 5,
  ROW_INDEX: 6,
  BLOOM_FILTER: 7,
  BLOOM_FILTER_UTF8: 8,
} as const;

export const EncodingKind = { DIRECT: 0, DICTIONARY: 1, DIRECT_V2: 2, DICTIONARY_V2: 3 } as const;

export const Calendar = { JULIAN_GREGORIAN: 1, PROLEPTIC_GREGORIAN: 2 } as const;

/** skep has no registered number, so it takes one far from those: the letters `sk`. */
export const WriterId = { JAVA: 0, CPP: 1, PRESTO: 2, GO: 3, TRINO: 4, CUDF: 5, SKEP: 0x736b } as const;

/** The Java writer's versions, each named for what it put right. Every other writer starts at 6. */
export const WriterVersion = {
  UTF8_STATISTICS: 1,
  UTF8_BLOOM_FILTERS: 3,
  UTC_TIMESTAMP_STATISTICS: 6,
  SHORT_DECIMAL_STATISTICS: 7,
} as const;

/** The `bloomEncoding` under which timestamps are hashed in UTC. */
export const UTC_BLOOM_ENCODING = 1;
