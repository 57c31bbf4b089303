// ORC's flat list of types, and the tree that it stands for.

import { characterType, decimalType } from '../batch/type-text.ts';
import { childTypes, type DataType, MAX_PRECISION, STRING } from '../batch/types.ts';
import { corrupt, messageOf, SkepError } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type { OrcType } from './metadata.ts';

/** By ORC's number for each. */
const KINDS = [
  'boolean',
  'tinyint',
  'smallint',
  'int',
  'bigint',
  'float',
  'double',
  'string',
  'binary',
  'timestamp',
  'array',
  'map',
  'struct',
  'union',
  'decimal',
  'date',
  'varchar',
  'char',
  'instant',
] as const;

/** Hive 0.11 stored no precision or scale. Hive reads such a column with this scale. */
const UNDECLARED_SCALE = 18;
const MOST_LENGTH = { char: 255, varchar: 65535 };
const MOST_UNION_VARIANTS = 256;

/** A column of the file, or a column nested in one. */
export interface TypeNode {
  readonly id: number;
  readonly type: DataType;
  readonly children: readonly TypeNode[];
}

/** Numbers a type and everything in it, as ORC does. */
export function typeTree(root: DataType): TypeNode {
  let nextId = 0;
  const visit = (type: DataType): TypeNode => ({ id: nextId++, type, children: childTypes(type).map(visit) });
  return visit(root);
}

/** A node and all below it, in the order of their ids. */
export function flattenTree(root: TypeNode, nodes: TypeNode[] = []): TypeNode[] {
  nodes.push(root);
  for (const child of root.children) flattenTree(child, nodes);
  return nodes;
}

export function toOrcTypes(root: TypeNode): OrcType[] {
  return flattenTree(root).map(({ type, children }) => {
    if (type.kind === 'void') throw new SkepError('UNSUPPORTED', 'ORC cannot store the type void');
    return {
      kind: KINDS.indexOf(type.kind),
      subtypes: children.map((child) => child.id),
      fieldNames: type.kind === 'struct' ? type.fields.map((field) => field.name) : [],
      maximumLength: 'length' in type ? type.length : undefined,
      ...(type.kind === 'decimal' && { precision: type.precision, scale: type.scale }),
    };
  });
}

function toDataType(
  { kind: number, fieldNames, maximumLength = 0, precision, scale }: OrcType,
  inner: DataType[],
): DataType {
  const kind = KINDS.at(number);
  if (kind === undefined) throw new SkepError('UNSUPPORTED', `ORC type number ${number} is not supported`);
  const expect = (fits: boolean): void => {
    if (!fits) throw corrupt(`a type ${kind} has ${inner.length} types inside it`);
  };
  switch (kind) {
    case 'array':
      expect(inner.length === 1);
      return { kind, element: inner[0] };
    case 'map':
      expect(inner.length === 2);
      return { kind, key: inner[0], value: inner[1] };
    case 'struct':
      expect(inner.length === fieldNames.length);
      return { kind, fields: inner.map((type, index) => ({ name: fieldNames[index], type })) };
    case 'union':
      expect(inner.length >= 1 && inner.length <= MOST_UNION_VARIANTS);
      return { kind, variants: inner };
  }
  expect(inner.length === 0);
  if (kind === 'decimal') {
    return precision ? storedDecimal(precision, scale ?? 0) : decimalType(MAX_PRECISION, UNDECLARED_SCALE);
  }
  if (kind !== 'char' && kind !== 'varchar') return { kind };
  // Other engines allow lengths that Hive does not.
  return maximumLength >= 1 && maximumLength <= MOST_LENGTH[kind] ? characterType(kind, maximumLength) : STRING;
}

function storedDecimal(precision: number, scale: number): DataType {
  try {
    return decimalType(precision, scale);
  } catch (error) {
    throw corrupt(messageOf(error));
  }
}

export function fromOrcTypes(types: readonly OrcType[]): TypeNode {
  checkLimit('columns', types.length);
  let nextId = 0;
  const visit = (id: number, depth: number): TypeNode => {
    checkLimit('nestingDepth', depth - 1);
    if (id !== nextId++ || id >= types.length) throw corrupt('its types do not form a tree');
    const children = types[id].subtypes.map((child) => visit(child, depth + 1));
    const inner = children.map((child) => child.type);
    return { id, type: toDataType(types[id], inner), children };
  };
  return visit(0, 0);
}
