// Arrow's Schema table, read and written.

import { corrupt, SkepError } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import { ARROW_KINDS, type ArrowField, type ArrowKind } from './field.ts';
import type { FlatFields, FlatTable } from './flat.ts';

export interface ArrowSchema {
  readonly fields: readonly ArrowField[];
  readonly metadata: ReadonlyMap<string, Uint8Array>;
}

type TypeDetails = Partial<ArrowField>;

const MILLISECOND = 1;

function scaleOfUnit(unit: number): number {
  if (unit < 0 || unit > 3) throw corrupt(`there is no time unit ${unit}`);
  return 3 * unit;
}

function integerDetails(type: FlatTable): TypeDetails {
  return { width: type.int(0) / 8, isUnsigned: type.byte(1) === 0 };
}

const DETAILS: Partial<Record<ArrowKind, (type: FlatTable) => TypeDetails>> = {
  int: integerDetails,
  float: (type) => ({ width: 2 << (type.short(0) & 3) }),
  decimal: (type) => ({ precision: type.int(0), scale: type.int(1), width: type.int(2, 128) / 8 }),
  date: (type) => ({ width: type.short(0, MILLISECOND) === MILLISECOND ? 8 : 4 }),
  time: (type) => ({ scale: scaleOfUnit(type.short(0, MILLISECOND)), width: type.int(1, 32) / 8 }),
  timestamp: (type) => ({ scale: scaleOfUnit(type.short(0)), width: 8, hasZone: type.bytes(1).length > 0 }),
  duration: (type) => ({ scale: scaleOfUnit(type.short(0, MILLISECOND)), width: 8 }),
  'fixed binary': (type) => ({ width: type.int(0) }),
  'fixed list': (type) => ({ width: type.int(0) }),
  union(type) {
    const ids = type.bytes(1, 4);
    const typeIds =
      ids.length > 0 ? Array.from({ length: ids.length / 4 }, (_, i) => ids.readInt32LE(4 * i)) : undefined;
    return { isDense: type.short(0) === 1, typeIds };
  },
};

function readDictionary(encoding: FlatTable): ArrowField['dictionary'] {
  const type = encoding.table(1);
  return {
    id: encoding.long(0),
    index: { name: '', kind: 'int', children: [], ...(type ? integerDetails(type) : { width: 4 }) },
  };
}

export function readSchema(schema: FlatTable): ArrowSchema {
  if (schema.short(0) !== 0) throw new SkepError('UNSUPPORTED', 'big-endian Arrow data is not supported');
  let count = 0;
  const readField = (field: FlatTable, depth: number): ArrowField => {
    checkLimit('nestingDepth', depth);
    checkLimit('columns', ++count);
    const kind = ARROW_KINDS[field.byte(2)];
    const type = field.table(3);
    if (!kind || !type) throw new SkepError('UNSUPPORTED', `Arrow type number ${field.byte(2)} is not supported`);
    const encoding = field.table(4);
    const children = field.tables(5).map((child) => readField(child, depth + 1));
    const details = DETAILS[kind]?.(type);
    return {
      name: field.bytes(0).toString(),
      kind,
      children,
      ...details,
      dictionary: encoding && readDictionary(encoding),
    };
  };
  return {
    fields: schema.tables(1).map((field) => readField(field, 0)),
    metadata: new Map(schema.tables(2).map((pair) => [pair.bytes(0).toString(), pair.bytes(1)])),
  };
}

function typeTable({ kind, width = 0, precision = 0, scale = 0, hasZone }: ArrowField): FlatFields {
  switch (kind) {
    case 'int':
      return [{ int: 8 * width }, { byte: 1 }];
    case 'float':
      return [{ short: width / 4 }];
    case 'decimal':
      return [{ int: precision }, { int: scale }, { int: 8 * width }];
    case 'date':
      return [{ short: 0 }];
    case 'timestamp':
      return [{ short: scale / 3 }, hasZone ? { text: 'UTC' } : undefined];
    default:
      return [];
  }
}

function fieldTable(field: ArrowField): FlatFields {
  const { name, kind, children, isRequired } = field;
  const type = [{ byte: ARROW_KINDS.indexOf(kind) }, { table: typeTable(field) }];
  return [{ text: name }, { byte: isRequired ? 0 : 1 }, ...type, undefined, { tables: children.map(fieldTable) }];
}

/** For the kinds of field that skep writes. */
export function schemaTable({ fields, metadata }: ArrowSchema): FlatFields {
  const pairs = Array.from(metadata, ([key, value]): FlatFields => [{ text: key }, { text: value }]);
  return [undefined, { tables: fields.map(fieldTable) }, { tables: pairs }];
}
