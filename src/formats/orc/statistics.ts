// The statistics messages. Whatever is absent is unknown.

import {
  BOOL,
  BYTES,
  FLOAT64,
  INT32,
  type Message,
  message,
  optional,
  packed,
  SINT32,
  SINT64,
  TEXT,
  UNSIGNED,
  type Wire,
} from './protobuf.ts';

export interface RangeStatistics<T> {
  readonly minimum?: T;
  readonly maximum?: T;
  readonly sum?: T;
}

/** The text stays as bytes, since it need not be valid UTF-8. A bound stands in for a value that was too long. */
export interface StringStatistics {
  readonly minimum?: Uint8Array;
  readonly maximum?: Uint8Array;
  /** The total length. */
  readonly sum?: bigint;
  readonly lowerBound?: Uint8Array;
  readonly upperBound?: Uint8Array;
}

/** Milliseconds since 1970. The first pair is in the writer's time zone. */
export interface TimestampStatistics {
  readonly minimum?: bigint;
  readonly maximum?: bigint;
  readonly minimumUtc?: bigint;
  readonly maximumUtc?: bigint;
  /** The nanoseconds within the millisecond, plus one. */
  readonly minimumNanos?: number;
  readonly maximumNanos?: number;
}

export interface CollectionStatistics {
  readonly minChildren?: number;
  readonly maxChildren?: number;
  readonly totalChildren?: number;
}

export interface ColumnStatistics {
  /** Not counting nulls. */
  readonly numberOfValues?: number;
  readonly integer?: RangeStatistics<bigint>;
  readonly double?: RangeStatistics<number>;
  readonly string?: StringStatistics;
  /** For booleans, one count: the true values. */
  readonly bucket?: { readonly count: readonly number[] };
  readonly decimal?: RangeStatistics<string>;
  readonly date?: { readonly minimum?: number; readonly maximum?: number };
  readonly binary?: { readonly sum?: bigint };
  readonly timestamp?: TimestampStatistics;
  readonly hasNull?: boolean;
  readonly bytesOnDisk?: number;
  readonly collection?: CollectionStatistics;
}

type Part<Name extends keyof ColumnStatistics> = NonNullable<ColumnStatistics[Name]>;

function rangeOf<T>(type: Wire<T>): Message<RangeStatistics<T>> {
  return message<RangeStatistics<T>>({
    minimum: optional(1, type),
    maximum: optional(2, type),
    sum: optional(3, type),
  });
}

const STRING_STATISTICS = message<StringStatistics>({
  minimum: optional(1, BYTES),
  maximum: optional(2, BYTES),
  sum: optional(3, SINT64),
  lowerBound: optional(4, BYTES),
  upperBound: optional(5, BYTES),
});

const TIMESTAMP_STATISTICS = message<TimestampStatistics>({
  minimum: optional(1, SINT64),
  maximum: optional(2, SINT64),
  minimumUtc: optional(3, SINT64),
  maximumUtc: optional(4, SINT64),
  minimumNanos: optional(5, INT32),
  maximumNanos: optional(6, INT32),
});

const COLLECTION_STATISTICS = message<CollectionStatistics>({
  minChildren: optional(1, UNSIGNED),
  maxChildren: optional(2, UNSIGNED),
  totalChildren: optional(3, UNSIGNED),
});

export const COLUMN_STATISTICS: Message<ColumnStatistics> = message<ColumnStatistics>({
  numberOfValues: optional(1, UNSIGNED),
  integer: optional(2, rangeOf(SINT64)),
  double: optional(3, rangeOf(FLOAT64)),
  string: optional(4, STRING_STATISTICS),
  bucket: optional(5, message<Part<'bucket'>>({ count: packed(1, UNSIGNED) })),
  decimal: optional(6, rangeOf(TEXT)),
  date: optional(7, message<Part<'date'>>({ minimum: optional(1, SINT32), maximum: optional(2, SINT32) })),
  binary: optional(8, message<Part<'binary'>>({ sum: optional(1, SINT64) })),
  timestamp: optional(9, TIMESTAMP_STATISTICS),
  hasNull: optional(10, BOOL),
  bytesOnDisk: optional(11, UNSIGNED),
  collection: optional(12, COLLECTION_STATISTICS),
});
