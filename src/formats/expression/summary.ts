import type { Scalar } from '../batch/scalar.ts';

/** What statistics say about one column in a file, stripe or row group. Whatever is absent is unknown. */
export interface ColumnSummary {
  /** No value is below it in the order of `compareScalars`. It need not be one of the values. */
  readonly min?: Scalar;
  /** No value is above it. That order puts NaN last, so leave this out where a NaN may be present. */
  readonly max?: Scalar;
  readonly hasNull?: boolean;
  readonly hasValue?: boolean;
  /** Asks a bloom filter or a dictionary. False means that no row equals the value; 0.0 and -0.0 are asked apart. */
  readonly mayContain?: (value: Scalar) => boolean;
}

/** Finds the summary of a column, or of a field inside structs, by its names from the top down. */
export type SummaryLookup = (path: readonly string[]) => ColumnSummary | undefined;
