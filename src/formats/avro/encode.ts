// Columns into Avro values.

import type { Arena } from '../batch/arena.ts';
import { isValid } from '../batch/bitmap.ts';
import {
  asBuffer,
  asBytes,
  asWords,
  type BytesColumn,
  byteWidth,
  type Column,
  childrenOf,
  type FixedColumn,
  type ListColumn,
  type StructColumn,
  type UnionColumn,
} from '../batch/column.ts';
import { plainBytes } from '../batch/take.ts';
import type { ByteWriter } from '../binary/byte-writer.ts';
import { significantBytes } from '../binary/decimals.ts';
import { errorAt, SkepError } from '../errors.ts';
import { ticksOf } from '../time/ticks.ts';
import { type AvroField, type AvroNode, variantsOf } from './schema.ts';

export type Encoder = (row: number) => void;

function misfit(what: string): SkepError {
  return new SkepError('INVALID_VALUE', `the Avro schema cannot hold ${what}`);
}

function bytesEncoder(node: AvroNode, { offsets, data }: BytesColumn, out: ByteWriter): Encoder {
  if (node.kind === 'enum') {
    const indexes = new Map(node.symbols.map((symbol, index) => [symbol, index]));
    return (row) => {
      const symbol = asBuffer(data).toString('utf8', offsets[row], offsets[row + 1]);
      if (!indexes.has(symbol)) throw misfit(`the symbol ${JSON.stringify(symbol)}`);
      out.zigzag(indexes.get(symbol) as number);
    };
  }
  return (row) => {
    const length = offsets[row + 1] - offsets[row];
    if (node.kind !== 'fixed') out.zigzag(length);
    else if (length !== node.size) throw misfit(`${length} bytes in a fixed of ${node.size}`);
    out.copy(data, offsets[row], offsets[row + 1]);
  };
}

function decimalEncoder(node: AvroNode, { type, values }: FixedColumn, out: ByteWriter): Encoder {
  const [bytes, width] = [asBytes(values), byteWidth(type)];
  return (row) => {
    const length = significantBytes(bytes, row * width, width);
    if (node.kind !== 'fixed') out.zigzag(length);
    else if (length > node.size) throw misfit(`a decimal of ${length} bytes in a fixed of ${node.size}`);
    else for (let i = length; i < node.size; i++) out.byte(bytes[row * width + length - 1] >= 0x80 ? 0xff : 0);
    out.copyReversed(bytes, row * width, length);
  };
}

function fixedEncoder(node: AvroNode, column: FixedColumn, out: ByteWriter, arena: Arena): Encoder {
  if (column.type.kind === 'decimal') return decimalEncoder(node, column, out);
  if (node.kind === 'int') return (row) => out.zigzag((column.values as Int32Array)[row]);
  if (node.kind === 'long') {
    const words = asWords(node.scale === undefined ? column.values : ticksOf(column, node.scale, arena));
    return (row) => out.zigzag(words[2 * row], words[2 * row + 1]);
  }
  const [bytes, width] = [asBytes(column.values), byteWidth(column.type)];
  return (row) => out.copy(bytes, row * width, (row + 1) * width);
}

function listEncoder(itemNode: AvroNode, { type, offsets, items }: ListColumn, out: ByteWriter, arena: Arena): Encoder {
  const [keys, values] = childrenOf(items);
  const encodeKey = type.kind === 'map' ? encoder({ kind: 'string', type: keys.type }, keys, out, arena) : undefined;
  const encodeValue = encoder(itemNode, encodeKey ? values : items, out, arena);
  return (row) => {
    if (offsets[row + 1] > offsets[row]) out.zigzag(offsets[row + 1] - offsets[row]);
    for (let item = offsets[row]; item < offsets[row + 1]; item++) {
      encodeKey?.(item);
      encodeValue(item);
    }
    out.byte(0);
  };
}

export function fieldsEncoder(
  fields: readonly AvroField[],
  columns: readonly Column[],
  out: ByteWriter,
  arena: Arena,
): Encoder {
  let index = 0;
  const naming = (error: unknown): SkepError => errorAt(`column ${fields[index].name}`, error);
  const encoders: Encoder[] = [];
  try {
    for (; index < fields.length; index++) encoders.push(encoder(fields[index].node, columns[index], out, arena));
  } catch (error) {
    throw naming(error);
  }
  return (row) => {
    try {
      for (index = 0; index < encoders.length; index++) encoders[index](row);
    } catch (error) {
      throw naming(error);
    }
  };
}

function valueEncoder(node: AvroNode, column: Column, out: ByteWriter, arena: Arena): Encoder {
  if (node.kind === 'record') return fieldsEncoder(node.fields, (column as StructColumn).children, out, arena);
  if ('items' in node) return listEncoder(node.items, column as ListColumn, out, arena);
  if (column.layout === 'fixed') return fixedEncoder(node, column, out, arena);
  return bytesEncoder(node, plainBytes(column as BytesColumn, arena), out);
}

/** The column has the node's type, but for integers and times that Avro does not tell apart. */
function encoder(node: AvroNode, column: Column, out: ByteWriter, arena: Arena): Encoder {
  const branches = node.kind === 'union' ? node.branches : [node];
  const nullBranch = branches.findIndex((branch) => branch.kind === 'null');
  const variants = variantsOf(node);
  const { tags, children } = variants.length > 1 ? (column as UnionColumn) : { tags: undefined, children: [column] };
  const encoders = variants.map((variant, tag) => valueEncoder(variant, children[tag], out, arena));
  const branchOfTag = variants.map((variant) => branches.indexOf(variant));
  const { validity } = column;
  const isUnion = node.kind === 'union';
  return (row) => {
    if (!isValid(validity, row)) {
      if (nullBranch < 0) throw misfit('NULL');
      if (isUnion) out.zigzag(nullBranch);
      return;
    }
    const tag = tags ? tags[row] : 0;
    if (tags && !isValid(children[tag].validity, row)) throw misfit('a tagged NULL in a union');
    if (isUnion) out.zigzag(branchOfTag[tag]);
    encoders[tag](row);
  };
}
