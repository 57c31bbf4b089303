// The writer's options and Hive's table properties, checked and made into settings.

import { findField } from '../../batch/types.ts';
import { SkepError } from '../../errors.ts';
import type { FormatWriteOptions } from '../../files/format.ts';
import { checkLimit } from '../../limits.ts';
import { COMPRESSIONS } from '../constants.ts';
import { flattenTree, type TypeNode, toOrcTypes, typeTree } from '../types.ts';

/** docs/orc-writing.md describes each option and the table property that goes with it. */
export interface OrcWriteOptions extends FormatWriteOptions {
  readonly compressionLevel?: number;
  readonly compressionBlockBytes?: number;
  /** The memory that a stripe's rows may take before they are encoded. */
  readonly stripeSizeBytes?: number;
  readonly stripeRows?: number;
  /** The rows in a row group, or 0 for no row index. */
  readonly rowIndexStride?: number;
  /** Text gets a dictionary while at most this share of its values is distinct. */
  readonly dictionaryThreshold?: number;
  /** Columns that never get a dictionary. */
  readonly directColumns?: readonly string[] | string;
  /** Names, dotted for a field of a struct, or `*` for all. */
  readonly bloomFilterColumns?: readonly string[] | string;
  readonly bloomFilterFpp?: number;
  /** The struct column in which those names are looked up, such as `row` in a transactional table's files. */
  readonly columnRoot?: string;
}

/** All that encoding a stripe depends on, as plain data. */
export interface OrcSettings {
  readonly root: TypeNode;
  /** Its number in the postscript. */
  readonly compression: number;
  readonly compressionLevel: number | undefined;
  readonly compressionBlockBytes: number;
  readonly stripeSizeBytes: number;
  readonly stripeRows: number;
  readonly rowIndexStride: number;
  readonly dictionaryThreshold: number;
  readonly directColumnIds: ReadonlySet<number>;
  readonly bloomFilterColumnIds: ReadonlySet<number>;
  readonly bloomFilterFpp: number;
}

interface NumberRule {
  readonly property?: string;
  readonly fallback: number;
  readonly least: number;
  readonly most: number;
  readonly isFraction?: boolean;
}

const NUMBER_RULES = {
  // A chunk's header has 23 bits for its length.
  compressionBlockBytes: { property: 'orc.compress.size', fallback: 256 << 10, least: 128, most: 2 ** 23 - 1 },
  stripeSizeBytes: { property: 'orc.stripe.size', fallback: 32 << 20, least: 1, most: 1 << 30 },
  stripeRows: { property: 'orc.stripe.row.count', fallback: 1 << 24, least: 1, most: 2 ** 31 - 1 },
  rowIndexStride: { property: 'orc.row.index.stride', fallback: 10_000, least: 0, most: 2 ** 31 - 1 },
  dictionaryThreshold: { property: 'orc.dictionary.key.threshold', fallback: 0.8, least: 0, most: 1, isFraction: true },
  bloomFilterFpp: { property: 'orc.bloom.filter.fpp', fallback: 0.01, least: 1e-9, most: 0.99, isFraction: true },
} satisfies Record<string, NumberRule>;

/** The codecs that can be written, with the levels of those that have any. */
const CODEC_LEVELS = new Map<string, NumberRule | undefined>([
  ['none', undefined],
  ['snappy', undefined],
  ['lz4', undefined],
  ['zlib', { fallback: 2, least: 1, most: 9 }],
  ['zstd', { property: 'orc.compression.zstd.level', fallback: 1, least: 1, most: 22 }],
]);

function invalid(name: string, expected: string, given: unknown): SkepError {
  return new SkepError('INVALID_ARGUMENT', `${name} must be ${expected}, not '${given}'`);
}

/** The named option or else the table property, and which of the two it is. */
function lookUp(options: OrcWriteOptions, name: keyof OrcWriteOptions, property = ''): [string, unknown] {
  return options[name] === undefined ? [property, options.properties?.[property]] : [name, options[name]];
}

function numberOf(options: OrcWriteOptions, name: keyof OrcWriteOptions, rule: NumberRule): number {
  const [source, given] = lookUp(options, name, rule.property);
  if (given === undefined) return rule.fallback;
  const value = typeof given === 'string' && given.trim() !== '' ? Number(given) : given;
  if (typeof value === 'number' && value >= rule.least && value <= rule.most) {
    if (rule.isFraction || Number.isInteger(value)) return value;
  }
  throw invalid(source, `a ${rule.isFraction ? '' : 'whole '}number from ${rule.least} to ${rule.most}`, given);
}

function compressionOf(options: OrcWriteOptions): Pick<OrcSettings, 'compression' | 'compressionLevel'> {
  const [source, given = 'snappy'] = lookUp(options, 'compression', 'orc.compress');
  const name = String(given).toLowerCase();
  if (!CODEC_LEVELS.has(name))
    throw invalid(source, `one of ${[...CODEC_LEVELS.keys()].join(', ')} to write ORC`, given);
  const levels = CODEC_LEVELS.get(name);
  if (!levels && options.compressionLevel !== undefined) {
    throw new SkepError('INVALID_ARGUMENT', `compressionLevel does not go with the compression '${name}'`);
  }
  return {
    compression: COMPRESSIONS.findIndex((compression) => compression.name === name),
    compressionLevel: levels && numberOf(options, 'compressionLevel', levels),
  };
}

function findColumn(node: TypeNode | undefined, path: string): TypeNode | undefined {
  if (node?.type.kind !== 'struct') return undefined;
  const { fields } = node.type;
  const whole = node.children[findField(fields, path)];
  const dot = path.indexOf('.');
  if (whole || dot < 0) return whole;
  return findColumn(node.children[findField(fields, path.slice(0, dot))], path.slice(dot + 1));
}

/** The ids of the named columns and of everything inside them. */
function columnIds(
  options: OrcWriteOptions,
  root: TypeNode,
  name: keyof OrcWriteOptions,
  property: string,
): Set<number> {
  const [source, given = []] = lookUp(options, name, property);
  const top = options.columnRoot === undefined ? root : findColumn(root, options.columnRoot);
  const paths = (Array.isArray(given) ? given : String(given).split(',')).map((path) => String(path).trim());
  const nodes = paths.filter(Boolean).flatMap((path) => {
    const node = path === '*' ? top : findColumn(top, path);
    if (!node) throw new SkepError('INVALID_ARGUMENT', `${source} names '${path}', but there is no such column`);
    return flattenTree(node);
  });
  return new Set(nodes.map((node) => node.id));
}

function createsIndex({ properties = {}, rowIndexStride }: OrcWriteOptions): boolean {
  const given = properties['orc.create.index'] ?? 'true';
  if (!/^(true|false)$/i.test(given)) throw invalid('orc.create.index', 'true or false', given);
  return rowIndexStride !== undefined || given.toLowerCase() === 'true';
}

function refuseUnsupported({ properties = {} }: OrcWriteOptions): void {
  if (properties['orc.encrypt']) throw new SkepError('UNSUPPORTED', 'orc.encrypt: encrypted columns cannot be written');
  const version = properties['orc.write.format'] ?? '0.12';
  if (version !== '0.12') throw new SkepError('UNSUPPORTED', `orc.write.format: only 0.12 is written, not ${version}`);
}

/** Refuses a schema or an option that ORC cannot store. */
export function orcSettings(options: OrcWriteOptions): OrcSettings {
  refuseUnsupported(options);
  const root = typeTree({ kind: 'struct', fields: options.schema.fields });
  checkLimit('columns', toOrcTypes(root).length);
  const number = (name: keyof typeof NUMBER_RULES): number => numberOf(options, name, NUMBER_RULES[name]);
  const settings = {
    root,
    ...compressionOf(options),
    compressionBlockBytes: number('compressionBlockBytes'),
    stripeSizeBytes: number('stripeSizeBytes'),
    stripeRows: number('stripeRows'),
    rowIndexStride: createsIndex(options) ? number('rowIndexStride') : 0,
    dictionaryThreshold: number('dictionaryThreshold'),
    directColumnIds: columnIds(options, root, 'directColumns', 'orc.column.encoding.direct'),
    bloomFilterColumnIds: columnIds(options, root, 'bloomFilterColumns', 'orc.bloom.filter.columns'),
    bloomFilterFpp: number('bloomFilterFpp'),
  };
  if (settings.rowIndexStride === 0 && settings.bloomFilterColumnIds.size > 0) {
    throw new SkepError('INVALID_ARGUMENT', 'bloom filters are part of the row index, which is turned off');
  }
  return settings;
}
