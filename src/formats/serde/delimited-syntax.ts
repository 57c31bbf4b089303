// LazySimpleSerDe's settings.

import { childTypes, type DataType, type Field } from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import type { EncodingOptions } from './charset.ts';
import { asciiCharacter, byteProperty, delimiterOption, flagProperty } from './properties.ts';
import { type TimestampRewriter, timestampRewriter } from './timestamp-formats.ts';

/** The options of delimited text. Each wins over the Hive property that means the same. */
export interface DelimitedOptions extends EncodingOptions {
  /** Between fields. The default is U+0001. */
  readonly delimiter?: string;
  /** Between the items of a column's array, map or struct. The default is U+0002. */
  readonly collectionDelimiter?: string;
  /** Between a map column's key and value. The default is U+0003. */
  readonly mapKeyDelimiter?: string;
  /** A character that makes the next one plain text. Before `n` and `r` it means LF and CR. There is none by default. */
  readonly escape?: string;
  /** What stands for NULL. The default is `\N`. */
  readonly nullText?: string;
}

export interface DelimitedSyntax {
  /** By level of nesting, from that between fields on. */
  readonly separators: readonly Uint8Array[];
  readonly nullText: Uint8Array;
  readonly escapeByte: number | undefined;
  readonly escapesLineEnds: boolean;
  readonly lastColumnTakesRest: boolean;
  readonly hasShortBooleans: boolean;
  readonly isBinaryBase64: boolean;
  readonly rewriteTimestamp: TimestampRewriter | undefined;
  readonly isStrict: boolean;
}

const BACKSLASH = 0x5c;
const MORE_LEVELS = 'hive.serialization.extend.nesting.levels';
const ALL_LEVELS = 'hive.serialization.extend.additional.nesting.levels';

/** The control characters other than tab, LF, FF, CR and escape, and then the bytes outside ASCII. */
const DEFAULT_SEPARATORS = Array.from({ length: 256 }, (_, byte) => byte)
  .filter((byte) => (byte < 32 || byte > 127) && ![0, 9, 10, 12, 13, 27].includes(byte))
  .map((byte) => Uint8Array.of(byte));

function separatorsOf(options: DelimitedOptions): Uint8Array[] {
  const chosen = [
    delimiterOption('delimiter', options.delimiter) ?? byteProperty(options, 'field.delim', 'serialization.format'),
    // Hive 2 stored this property under the misspelled name.
    delimiterOption('collectionDelimiter', options.collectionDelimiter) ??
      byteProperty(options, 'collection.delim', 'colelction.delim'),
    delimiterOption('mapKeyDelimiter', options.mapKeyDelimiter) ?? byteProperty(options, 'mapkey.delim'),
  ];
  const levels = flagProperty(options, ALL_LEVELS) ? undefined : flagProperty(options, MORE_LEVELS) ? 24 : 8;
  return DEFAULT_SEPARATORS.slice(0, levels).map((separator, level) => chosen[level] ?? separator);
}

function escapeOf(options: DelimitedOptions): number | undefined {
  if (options.escape !== undefined) return asciiCharacter('escape', options.escape);
  if (options.properties?.['escape.delim'] === undefined) return undefined;
  return byteProperty(options, 'escape.delim')?.[0] ?? BACKSLASH;
}

/** A map takes two levels: one between entries and one inside them. */
function levelsOf(type: DataType): number {
  const children = childTypes(type);
  const deepest = children.reduce((most, child) => Math.max(most, levelsOf(child)), 0);
  return children.length === 0 ? 0 : deepest + (type.kind === 'map' ? 2 : 1);
}

/** The separators that these columns use. */
function usedSeparators(available: readonly Uint8Array[], fields: readonly Field[]): Uint8Array[] {
  const tooDeep = fields.find(({ type }) => levelsOf(type) >= available.length);
  if (tooDeep) {
    const advice = `set the property ${available.length < 24 ? MORE_LEVELS : ALL_LEVELS} to true`;
    throw new SkepError(
      'UNSUPPORTED',
      `column '${tooDeep.name}' needs more than ${available.length} delimiters; ${advice}`,
    );
  }
  return available.slice(0, Math.max(1, levelsOf({ kind: 'struct', fields })));
}

export function delimitedSyntax(options: DelimitedOptions): DelimitedSyntax {
  const { properties = {} } = options;
  const separators = usedSeparators(separatorsOf(options), options.schema.fields);
  const escapeByte = escapeOf(options);
  if (escapeByte !== undefined && separators.some((separator) => separator.includes(escapeByte))) {
    throw new SkepError('INVALID_ARGUMENT', 'the escape character must not be in a delimiter');
  }
  const formats = properties['timestamp.formats'];
  return {
    separators,
    nullText: Buffer.from(options.nullText ?? properties['serialization.null.format'] ?? '\\N'),
    escapeByte,
    escapesLineEnds: flagProperty(options, 'serialization.escape.crlf', options.escape !== undefined),
    lastColumnTakesRest: flagProperty(options, 'serialization.last.column.takes.rest'),
    hasShortBooleans: flagProperty(options, 'hive.lazysimple.extended_boolean_literal'),
    isBinaryBase64: flagProperty(options, 'hive.serialization.decode.binary.as.base64', true),
    rewriteTimestamp: formats ? timestampRewriter(formats) : undefined,
    isStrict: options.strict ?? false,
  };
}
