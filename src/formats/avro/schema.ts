// Avro schemas: parsed and checked by avsc, and kept as plain data.

import avsc from 'avsc';
import { characterType, decimalType } from '../batch/type-text.ts';
import {
  BIGINT,
  BINARY,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  FLOAT,
  INT,
  STRING,
  TIMESTAMP,
  VOID,
} from '../batch/types.ts';
import { type ErrorCode, messageOf, SkepError } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import { escapeNames, unescapeName } from './names.ts';

type AvroPrimitive = 'null' | 'boolean' | 'int' | 'long' | 'float' | 'double' | 'bytes' | 'string';

export interface AvroField {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly node: AvroNode;
  /** The default value, encoded. */
  readonly fallback?: Uint8Array;
}

/** `type` is what skep reads it as. `scale` is the decimal places of a timestamp's seconds. */
export type AvroNode = { readonly type: DataType; readonly name?: string } & (
  | { readonly kind: AvroPrimitive; readonly scale?: number }
  | { readonly kind: 'fixed'; readonly size: number }
  | { readonly kind: 'enum'; readonly symbols: readonly string[]; readonly fallback?: string }
  | { readonly kind: 'array' | 'map'; readonly items: AvroNode }
  | { readonly kind: 'record'; readonly fields: readonly AvroField[] }
  | { readonly kind: 'union'; readonly branches: readonly AvroNode[] }
);

export type AvroRecord = Extract<AvroNode, { kind: 'record' }>;

interface Annotation {
  readonly logicalType: string;
  readonly precision?: number;
  readonly scale?: number;
  readonly maxLength?: number;
}

const PLAIN_TYPES: Record<AvroPrimitive, DataType> = {
  null: VOID,
  boolean: BOOLEAN,
  int: INT,
  long: BIGINT,
  float: FLOAT,
  double: DOUBLE,
  bytes: BINARY,
  string: STRING,
};

export const UNIT_NAMES: readonly string[] = ['millis', 'micros', 'nanos'];

/** Makes avsc keep a logical type's attributes, and leaves its values alone. */
class Annotated extends avsc.types.LogicalType {
  readonly annotation: Annotation;

  constructor(schema: avsc.Schema, options: unknown) {
    super(schema, options);
    this.annotation = schema as unknown as Annotation;
  }

  protected override _fromValue(value: unknown): unknown {
    return value;
  }

  protected override _toValue(value: unknown): unknown {
    return value;
  }
}

const TIMESTAMP_NAMES = UNIT_NAMES.flatMap((unit) => [`timestamp-${unit}`, `local-timestamp-${unit}`]);
const LOGICAL_TYPES = Object.fromEntries(
  ['decimal', 'date', 'char', 'varchar', ...TIMESTAMP_NAMES].map((name) => [name, Annotated]),
);

/** A logical type on the wrong base is ignored, as the specification asks. */
function annotate(node: AvroNode, { logicalType, precision = 0, scale = 0, maxLength = 0 }: Annotation): AvroNode {
  if (logicalType === 'decimal' && node.type.kind === 'binary') return { ...node, type: decimalType(precision, scale) };
  if (logicalType === 'date' && node.kind === 'int') return { ...node, type: DATE };
  if ((logicalType === 'char' || logicalType === 'varchar') && node.kind === 'string') {
    return { ...node, type: characterType(logicalType, maxLength) };
  }
  const unit = UNIT_NAMES.findIndex((name) => logicalType.endsWith(name));
  return unit >= 0 && node.kind === 'long' ? { ...node, type: TIMESTAMP, scale: 3 * (unit + 1) } : node;
}

/** The branches that are not null. With only one, the union is just a nullable value. */
export function variantsOf(node: AvroNode): readonly AvroNode[] {
  return (node.kind === 'union' ? node.branches : [node]).filter((branch) => branch.kind !== 'null');
}

function unionOf(branches: readonly AvroNode[]): AvroNode {
  const variants = branches.filter((branch) => branch.kind !== 'null').map((branch) => branch.type);
  return { kind: 'union', branches, type: variants.length > 1 ? { kind: 'union', variants } : (variants[0] ?? VOID) };
}

class NodeMaker {
  readonly #enclosing: avsc.Type[] = [];
  #count = 0;

  nodeOf(type: avsc.Type): AvroNode {
    if (this.#enclosing.includes(type))
      throw new SkepError('UNSUPPORTED', `the Avro type ${type.name} contains itself`);
    checkLimit('nestingDepth', this.#enclosing.length / 2);
    checkLimit('columns', ++this.#count);
    this.#enclosing.push(type);
    const node = this.#convert(type);
    this.#enclosing.pop();
    return node;
  }

  #convert(type: avsc.Type): AvroNode {
    const { types } = avsc;
    const name = type.name?.split('.').at(-1);
    if (type instanceof Annotated) return annotate(this.nodeOf(type.underlyingType), type.annotation);
    if (type instanceof types.FixedType) return { kind: 'fixed', name, size: type.size, type: BINARY };
    if (type instanceof types.EnumType) {
      return {
        kind: 'enum',
        name,
        symbols: type.symbols,
        fallback: (type as { default?: string }).default,
        type: STRING,
      };
    }
    if (type instanceof types.WrappedUnionType) return unionOf(type.types.map((branch) => this.nodeOf(branch)));
    if (type instanceof types.ArrayType) {
      const items = this.nodeOf(type.itemsType);
      return { kind: 'array', items, type: { kind: 'array', element: items.type } };
    }
    if (type instanceof types.MapType) {
      const items = this.nodeOf(type.valuesType as avsc.Type);
      return { kind: 'map', items, type: { kind: 'map', key: STRING, value: items.type } };
    }
    if (type instanceof types.RecordType) {
      const fields = type.fields.map((field) => this.#fieldOf(field));
      return {
        kind: 'record',
        name,
        fields,
        type: { kind: 'struct', fields: fields.map((field) => ({ name: field.name, type: field.node.type })) },
      };
    }
    const kind = type.typeName as AvroPrimitive;
    return { kind, type: PLAIN_TYPES[kind] };
  }

  #fieldOf(field: avsc.types.Field): AvroField {
    const value = field.defaultValue();
    const fallback = value === undefined ? undefined : field.type.toBuffer(value);
    return {
      name: unescapeName(field.name),
      aliases: field.aliases.map(unescapeName),
      node: this.nodeOf(field.type),
      fallback,
    };
  }
}

function refuseMissingType(schema: unknown): undefined {
  if (schema === undefined) throw new Error('a field has no type');
}

/** A schema that is not a record becomes one with the single column `value`, which is encoded the same. */
export function parseAvroSchema(json: string, code: ErrorCode): AvroRecord {
  let node: AvroNode;
  try {
    node = new NodeMaker().nodeOf(
      avsc.Type.forSchema(escapeNames(JSON.parse(json)) as avsc.Schema, {
        wrapUnions: true,
        logicalTypes: LOGICAL_TYPES,
        typeHook: refuseMissingType,
      }),
    );
  } catch (cause) {
    if (cause instanceof SkepError) throw cause;
    throw new SkepError(code, `the Avro schema is not valid: ${messageOf(cause).slice(0, 200)}`, { cause });
  }
  if (node.kind === 'record') return node;
  return {
    kind: 'record',
    fields: [{ name: 'value', aliases: [], node }],
    type: { kind: 'struct', fields: [{ name: 'value', type: node.type }] },
  };
}
