import type { SampledOptions } from '../infer/sample.ts';

/** The options of the `csv` and `tsv` formats. On reading, what is left out is told from the file. */
export interface CsvOptions extends SampledOptions {
  /** One character. The default for writing is a comma, or in `tsv` a tab. */
  readonly delimiter?: string;
  /** Whether a row names the columns. */
  readonly header?: boolean;
  /** Lines above the header or the first row, such as a title. */
  readonly skipLines?: number;
  /** What stands for NULL when it is not in quotes, beside an empty field. The default is `\N`. */
  readonly nullText?: string;
  /** Settles dates such as 01/02/2024. */
  readonly dateOrder?: 'dmy' | 'mdy';
  /** Settles numbers such as 1,234. */
  readonly decimalSeparator?: '.' | ',';
  /** Rows may end early, and the fields that they lack are NULL. */
  readonly shortRows?: boolean;
}

export const QUOTE = 0x22;
export const NULL_TEXT = '\\N';
