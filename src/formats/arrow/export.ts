// Columns as Arrow arrays. Those that are laid out alike are not copied, and a value that Arrow cannot hold is an error.

import type { Arena } from '../batch/arena.ts';
import { countValid, filledBitmap, isValid, setBit } from '../batch/bitmap.ts';
import {
  asBytes,
  asWords,
  byteWidth,
  type Column,
  type FixedColumn,
  isWide,
  type UnionColumn,
} from '../batch/column.ts';
import { plainBytes } from '../batch/take.ts';
import { childTypes, type DataType, type Field, itemType, VOID } from '../batch/types.ts';
import { errorAt, SkepError } from '../errors.ts';
import type { ArrowArray, ArrowField } from './field.ts';

const UNIT_SCALES = { s: 0, ms: 3, us: 6, ns: 9 };

export type TimestampUnit = keyof typeof UNIT_SCALES;

function childrenOf(column: Column): readonly Column[] {
  return column.layout === 'list' ? [column.items] : 'children' in column ? column.children : [];
}

/** Arrow's nanoseconds span only the years 1677 to 2262, so they are used only for values that need them. */
function timestampScale(samples: readonly Column[], unit: TimestampUnit | undefined): number {
  if (unit !== undefined && !Object.hasOwn(UNIT_SCALES, unit)) {
    throw new SkepError('INVALID_ARGUMENT', `timestampUnit must be one of ${Object.keys(UNIT_SCALES).join(', ')}`);
  }
  const hasNanoseconds = ({ values, validity }: FixedColumn): boolean =>
    asWords(values).some((word, at) => at % 4 === 0 && word % 1000 !== 0 && isValid(validity, at / 4));
  return UNIT_SCALES[unit ?? ((samples as FixedColumn[]).some(hasNanoseconds) ? 'ns' : 'us')];
}

/** The Arrow field for a column, of which `samples` are the rows at hand. */
export function fieldOf({ name, type }: Field, samples: readonly Column[], unit?: TimestampUnit): ArrowField {
  const child = (childName: string, childType: DataType, index: number): ArrowField =>
    fieldOf(
      { name: childName, type: childType },
      samples.map((sample) => childrenOf(sample)[index]),
      unit,
    );
  const leaf = { name, children: [] };
  switch (type.kind) {
    case 'void':
      return { ...leaf, kind: 'null' };
    case 'boolean':
      return { ...leaf, kind: 'bool' };
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return { ...leaf, kind: 'int', width: byteWidth(type) };
    case 'float':
    case 'double':
      return { ...leaf, kind: 'float', width: byteWidth(type) };
    case 'decimal':
      return { ...leaf, ...type, width: 16 };
    case 'date':
    case 'binary':
      return { ...leaf, kind: type.kind };
    case 'timestamp':
    case 'instant':
      return { ...leaf, kind: 'timestamp', scale: timestampScale(samples, unit), hasZone: type.kind === 'instant' };
    case 'array':
      return { name, kind: 'list', children: [child('item', type.element, 0)] };
    case 'map': {
      const entries = child('entries', itemType(type), 0);
      const [key, value] = entries.children;
      return {
        name,
        kind: 'map',
        children: [{ ...entries, isRequired: true, children: [{ ...key, isRequired: true }, value] }],
      };
    }
    case 'struct':
      return {
        name,
        kind: 'struct',
        children: type.fields.map((field, index) => child(field.name, field.type, index)),
      };
    case 'union': {
      const variants = childTypes(type).map((variant, tag) => child(String(tag), variant, tag));
      return { name, kind: 'union', children: [...variants, fieldOf({ name: 'null', type: VOID }, [])] };
    }
    default:
      return { ...leaf, kind: 'utf8' };
  }
}

function exportTicks({ values, validity, length }: FixedColumn, scale: number, arena: Arena): BigInt64Array {
  const [pairs, words] = [values as BigInt64Array, asWords(values)];
  const ticks = arena.array(BigInt64Array, length).fill(0n);
  const [ticksPerSecond, nanosPerTick] = [10n ** BigInt(scale), 10 ** (9 - scale)];
  for (let row = 0; row < length; row++) {
    if (!isValid(validity, row)) continue;
    if (words[4 * row] % nanosPerTick !== 0) {
      throw new SkepError(
        'INVALID_VALUE',
        `a timestamp has more than ${scale} decimal places; give the timestampUnit 'ns'`,
      );
    }
    const exact = pairs[2 * row + 1] * ticksPerSecond + BigInt(words[4 * row] / nanosPerTick);
    ticks[row] = exact;
    if (ticks[row] !== exact) {
      throw new SkepError('INVALID_VALUE', "Arrow's nanosecond timestamps hold only the years 1677 to 2262");
    }
  }
  return ticks;
}

function exportValues(column: FixedColumn, field: ArrowField, arena: Arena): ArrayBufferView {
  const { length, values } = column;
  if (field.kind === 'timestamp') return exportTicks(column, field.scale as number, arena);
  if (field.kind === 'bool') {
    const bits = filledBitmap(length, false, arena);
    for (let row = 0; row < length; row++) if (values[row] === 1) setBit(bits, row);
    return bits;
  }
  if (field.kind !== 'decimal' || isWide(column.type)) return values;
  const [words, wide] = [asWords(values), arena.int32(4 * length)];
  for (let row = 0; row < length; row++) {
    wide[4 * row] = words[2 * row];
    wide[4 * row + 1] = words[2 * row + 1];
    wide[4 * row + 2] = wide[4 * row + 3] = words[2 * row + 1] >> 31;
  }
  return wide;
}

function exportUnion({ length, tags, validity, children }: UnionColumn, variants: ArrowArray[]): ArrowArray {
  const ids = tags.map((tag, row) => (isValid(validity, row) ? tag : children.length));
  return {
    length,
    validity: null,
    buffers: [ids],
    children: [...variants, { length, validity: null, buffers: [], children: [] }],
  };
}

function exportArray(column: Column, field: ArrowField, arena: Arena): ArrowArray {
  const { length, validity } = column;
  const children = childrenOf(column).map((child, index) => exportColumn(child, field.children[index], arena));
  if (field.isRequired && countValid(validity, length) < length)
    throw new SkepError('INVALID_VALUE', 'Arrow allows no null here');
  switch (column.layout) {
    case 'fixed':
      if (field.kind === 'null') return { length, validity: null, buffers: [], children };
      return { length, validity, buffers: [asBytes(exportValues(column, field, arena))], children };
    case 'list':
      return { length, validity, buffers: [asBytes(column.offsets)], children };
    case 'struct':
      return { length, validity, buffers: [], children };
    case 'union':
      return exportUnion(column, children);
    default: {
      const { offsets, data } = plainBytes(column, arena);
      return { length, validity, buffers: [asBytes(offsets), data], children };
    }
  }
}

export function exportColumn(column: Column, field: ArrowField, arena: Arena): ArrowArray {
  try {
    return exportArray(column, field, arena);
  } catch (error) {
    throw errorAt(`column ${field.name}`, error);
  }
}
