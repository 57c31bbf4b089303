// Descriptors of Thrift types. Each carries the TypeScript type of its values.

/** What a protocol can tell about a value without its descriptor. */
export type WireType =
  'bool' | 'i8' | 'i16' | 'i32' | 'i64' | 'double' | 'binary' | 'list' | 'set' | 'map' | 'struct' | 'uuid';

export interface StructField {
  readonly id: number;
  readonly name: string;
  readonly type: ThriftType;
  readonly isRequired: boolean;
}

export interface StructShape {
  readonly wire: 'struct';
  readonly name: string;
  readonly fields: readonly StructField[];
  readonly fieldsById: readonly (StructField | undefined)[];
}

type Shape =
  | { readonly wire: 'bool' }
  | { readonly wire: 'i8' | 'i16' | 'i32' | 'i64'; readonly names?: readonly (string | undefined)[] }
  | { readonly wire: 'binary'; readonly isText: boolean }
  | { readonly wire: 'list'; readonly element: ThriftType }
  | StructShape;

/** `value` is never set: it only carries the type of the values. */
export type ThriftType<Value = unknown> = Shape & { readonly value?: Value };
export type ValueOf<Type> = Type extends ThriftType<infer Value> ? Value : never;

interface FieldSpec<Value = unknown, IsRequired extends boolean = boolean> {
  readonly id: number;
  readonly type: ThriftType<Value>;
  readonly isRequired: IsRequired;
}

type StructValue<Specs extends Record<string, FieldSpec>> = {
  [Name in keyof Specs as Specs[Name]['isRequired'] extends true ? Name : never]: ValueOf<Specs[Name]['type']>;
} & {
  [Name in keyof Specs as Specs[Name]['isRequired'] extends true ? never : Name]?: ValueOf<Specs[Name]['type']>;
};

export const BOOL: ThriftType<boolean> = { wire: 'bool' };
export const I8: ThriftType<number> = { wire: 'i8' };
export const I32: ThriftType<number> = { wire: 'i32' };
/** An i64 that holds a count or an offset. One past 2^53 is refused. */
export const SAFE_I64: ThriftType<number> = { wire: 'i64' };
export const BYTES: ThriftType<Uint8Array> = { wire: 'binary', isText: false };
export const TEXT: ThriftType<string> = { wire: 'binary', isText: true };

/** An enum whose values are its names. A number that has no name here reads as `#` and that number. */
export function enumeration<Name extends string>(numbers: Record<Name, number>): ThriftType<Name | `#${number}`> {
  const names: string[] = [];
  for (const [name, number] of Object.entries<number>(numbers)) names[number] = name;
  return { wire: 'i32', names };
}

export function list<Value>(element: ThriftType<Value>): ThriftType<Value[]> {
  return { wire: 'list', element };
}

export function required<Value>(id: number, type: ThriftType<Value>): FieldSpec<Value, true> {
  return { id, type, isRequired: true };
}

export function optional<Value>(id: number, type: ThriftType<Value>): FieldSpec<Value, false> {
  return { id, type, isRequired: false };
}

/** A struct, or a union as a struct of optional fields. Fields that are not listed are passed over on reading. */
export function struct<Specs extends Record<string, FieldSpec>>(
  name: string,
  specs: Specs,
): ThriftType<StructValue<Specs>> {
  const fields = Object.entries(specs).map(([fieldName, spec]) => ({ ...spec, name: fieldName }));
  const fieldsById: StructField[] = [];
  for (const field of fields) fieldsById[field.id] = field;
  return { wire: 'struct', name, fields, fieldsById };
}
