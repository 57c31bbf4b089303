// Making arrays, maps, structs and unions, and taking unions apart.

import { type Column, listColumn, structColumn, type UnionColumn } from '../../batch/column.ts';
import { concatColumns } from '../../batch/concat.ts';
import { nullColumn, type Scalar } from '../../batch/scalar.ts';
import { takeColumn } from '../../batch/take.ts';
import { type ArrayType, type DataType, INT, isInteger, isNested, STRING } from '../../batch/types.ts';
import { SkepError } from '../../errors.ts';
import { commonType } from '../coerce.ts';
import { broadcast, numbersOf, stepOf } from '../columns.ts';
import type { Expression } from '../expression.ts';
import { type Call, constantText, type Family, type Signature } from '../function.ts';
import { onScalars } from '../row-wise.ts';
import { identityOf } from './arrays.ts';

/** With nothing but NULL to go by, Hive takes STRING. */
function memberType(members: readonly Expression[]): DataType | undefined {
  const type = commonType(members.map((member) => member.type));
  return type?.kind === 'void' ? STRING : type;
}

function makeArrays(args: readonly Column[], { type, length, arena }: Call): Column {
  const offsets = arena.int32(length + 1).map((_, row) => row * args.length);
  const places = arena.int32(length * args.length);
  let first = 0;
  for (const [index, column] of args.entries()) {
    for (let row = 0; row < length; row++) places[row * args.length + index] = first + row * stepOf(column);
    first += column.length;
  }
  const all = concatColumns([nullColumn((type as ArrayType).element, 0, arena), ...args], arena);
  return listColumn(type, offsets, takeColumn(all, places, arena));
}

function atParity<T>(items: readonly T[], parity: number): T[] {
  return items.filter((_, index) => index % 2 === parity);
}

function mapSignature(args: readonly Expression[]): Signature | undefined {
  const [key, value] = [memberType(atParity(args, 0)), memberType(atParity(args, 1))];
  if (args.length % 2 !== 0 || !key || !value || isNested(key)) return undefined;
  return { parameters: args.map((_, index) => (index % 2 === 0 ? key : value)), result: { kind: 'map', key, value } };
}

/** A repeated key keeps its first place and its last value. */
function makeMap(...members: (Scalar | null)[]): Scalar {
  const pairs = atParity(members, 0).map((key, index) => [key, members[2 * index + 1]]);
  return [...new Map(pairs.map((pair) => [identityOf(pair[0]), pair])).values()];
}

function makeStructs(members: readonly Column[], { type, length, arena }: Call): Column {
  return structColumn(
    type,
    length,
    members.map((column) => broadcast(column, length, arena)),
  );
}

function namedStructSignature(args: readonly Expression[]): Signature | undefined {
  const names = atParity(args, 0).flatMap((name) => constantText(name)?.toLowerCase() ?? []);
  if (args.length === 0 || new Set(names).size * 2 !== args.length) return undefined;
  const fields = names.map((name, index) => ({ name, type: args[2 * index + 1].type }));
  return { parameters: args.map(({ type }) => type), result: { kind: 'struct', fields } };
}

function makeUnion(tag: number | null, ...variants: (Scalar | null)[]): Scalar | null {
  if (tag === null) return null;
  if (tag in variants) return [tag, variants[tag]];
  throw new SkepError('INVALID_VALUE', `create_union has no value for the tag ${tag}`);
}

function extractSignature([union, tag, ...others]: readonly Expression[]): Signature | undefined {
  if (union?.type.kind !== 'union' || others.length > 0) return undefined;
  const { variants } = union.type;
  const fields = variants.map((type, index) => ({ name: `tag_${index}`, type }));
  if (!tag) return { parameters: [union.type], result: { kind: 'struct', fields } };
  const result = tag.kind === 'literal' && isInteger(tag.type) ? variants[Number(tag.value)] : undefined;
  return result && { parameters: [union.type, INT], result };
}

function extractUnion([union, tag]: readonly Column[], { type, length, validity }: Call): Column {
  const { children } = union as UnionColumn;
  return tag ? children[numbersOf(tag)[0]] : structColumn(type, length, children, validity);
}

export const constructors: Family = {
  array: {
    help: 'array(a, b, ...) - an array of the values',
    signature: (args) => {
      const element = memberType(args);
      return element && { parameters: args.map(() => element), result: { kind: 'array', element } };
    },
    seesNulls: true,
    body: makeArrays,
  },
  map: {
    help: 'map(key, value, ...) - a map of the pairs',
    signature: mapSignature,
    seesNulls: true,
    body: onScalars(makeMap),
  },
  struct: {
    help: 'struct(a, b, ...) - a struct whose fields are named col1, col2 and so on',
    signature: (args) => {
      const fields = args.map(({ type }, index) => ({ name: `col${index + 1}`, type }));
      return args.length > 0
        ? { parameters: args.map(({ type }) => type), result: { kind: 'struct', fields } }
        : undefined;
    },
    seesNulls: true,
    body: makeStructs,
  },
  named_struct: {
    help: "named_struct('name', value, ...) - a struct whose fields have distinct, constant names",
    signature: namedStructSignature,
    seesNulls: true,
    body: (args, call) => makeStructs(atParity(args, 1), call),
  },
  create_union: {
    help: 'create_union(tag, a, b, ...) - a union that holds the value at that place, from 0',
    signature: ([tag, ...values]) => {
      const variants = values.map(({ type }) => type);
      return variants.length > 0 && isInteger(tag.type)
        ? { parameters: [INT, ...variants], result: { kind: 'union', variants } }
        : undefined;
    },
    seesNulls: true,
    body: onScalars(makeUnion),
  },
  extract_union: {
    help: 'extract_union(union[, tag]) - a struct with a field for each tag, or the value for one constant tag',
    signature: extractSignature,
    body: extractUnion,
  },
};
