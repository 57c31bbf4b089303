import type { FormatOptions } from '../files/format.ts';
import type { DelimitedOptions } from '../serde/delimited-syntax.ts';
import { byteProperty, delimiterOption, invalidSetting } from '../serde/properties.ts';

/** The options of the `text` format, beside those of its SerDe. Each wins over the Hive property that means the same. */
export interface TextOptions extends FormatOptions, Omit<DelimitedOptions, 'schema'> {
  /** What ends a line. By default LF, CR and CRLF each do, and LF is written. */
  readonly lineDelimiter?: string;
  /** Lines at the start of the file that are no rows. */
  readonly headerLines?: number;
  /** Lines at the end of the file that are no rows. */
  readonly footerLines?: number;
}

export interface LineLayout {
  /** Undefined for the usual line ends. */
  readonly delimiter: Uint8Array | undefined;
  readonly headerLines: number;
  readonly footerLines: number;
}

export const LF = 0x0a;
export const CR = 0x0d;
export const BYTE_ORDER_MARK: Buffer = Buffer.from('\ufeff');

function lineCount(options: TextOptions, name: 'headerLines' | 'footerLines', property: string): number {
  const given = options[name] ?? options.properties?.[property] ?? 0;
  const count = Number(given);
  if (Number.isSafeInteger(count) && count >= 0) return count;
  throw invalidSetting(options[name] === undefined ? property : name, given, 'a count of lines');
}

function lineDelimiterOf(options: TextOptions): Uint8Array | undefined {
  const property = 'textinputformat.record.delimiter';
  const whole =
    delimiterOption('lineDelimiter', options.lineDelimiter) ??
    delimiterOption(property, options.properties?.[property]);
  if (whole) return whole;
  // This is LINES TERMINATED BY, where '\n' only restates the default.
  const byte = byteProperty(options, 'line.delim');
  return byte?.[0] === LF ? undefined : byte;
}

export function lineLayout(options: TextOptions): LineLayout {
  return {
    delimiter: lineDelimiterOf(options),
    headerLines: lineCount(options, 'headerLines', 'skip.header.line.count'),
    footerLines: lineCount(options, 'footerLines', 'skip.footer.line.count'),
  };
}
