import type { FormatOptions } from '../files/format.ts';
import type { TimestampUnit } from '../time/ticks.ts';

/** A unit for 64 bits, or the older form that holds every value. */
export type TimestampStorage = TimestampUnit | 'int96';

/** docs/parquet.md gives the default of each, and the table property that stands for it. */
export interface ParquetOptions extends FormatOptions {
  /** On reading: the zone from which INT96 timestamps were moved to UTC, for a file that does not say. */
  readonly int96TimeZone?: string;

  readonly compressionLevel?: number;
  /** The memory that the rows of one row group may take before they are encoded. */
  readonly rowGroupBytes?: number;
  readonly rowGroupRows?: number;
  readonly pageBytes?: number;
  readonly pageRows?: number;
  readonly pageVersion?: 1 | 2;
  readonly dictionary?: boolean;
  readonly dictionaryBytes?: number;
  /** Whether integers and the lengths of byte arrays are stored as differences where there is no dictionary. */
  readonly deltaEncoding?: boolean;
  readonly checksums?: boolean;
  /** Columns, or dotted paths of nested fields, as a list or with commas between them. */
  readonly bloomFilterColumns?: readonly string[] | string;
  /** The share of absent values that a bloom filter may let through. */
  readonly bloomFilterFpp?: number;
  readonly timestampUnit?: TimestampStorage;
}
