// Avro values into columns, resolving the writer's schema against the reader's on the way.

import { formatType } from '../batch/type-text.ts';
import { ByteReader } from '../binary/byte-reader.ts';
import type { ColumnBuilder } from '../binary/column-builder.ts';
import { readDecimal } from '../binary/decimals.ts';
import { corrupt, errorAt, SkepError } from '../errors.ts';
import { type AvroField, type AvroNode, type AvroRecord, variantsOf } from './schema.ts';

export type Decoder = (source: ByteReader) => void;

/** Items that take no bytes could otherwise be claimed without end. */
const MOST_EMPTY_ITEMS = 1 << 16;
const PROMOTIONS: Record<string, readonly string[]> = {
  int: ['long', 'float', 'double'],
  long: ['float', 'double'],
  float: ['double'],
  string: ['bytes'],
  bytes: ['string'],
};

function readBranch(source: ByteReader, count: number): number {
  const index = source.zigzagInt();
  if (index < 0 || index >= count) throw corrupt(`a union or enum has no member ${index}`);
  return index;
}

/** Arrays and maps come in blocks. A negative count is followed by the block's size. */
function readBlocks(source: ByteReader, readItem: Decoder): void {
  let emptyItems = 0;
  for (let count = source.zigzagInt(); count !== 0; count = source.zigzagInt()) {
    if (count < 0) source.zigzagLong();
    for (let left = Math.abs(count); left > 0; left--) {
      const { at } = source;
      readItem(source);
      if (source.at === at && ++emptyItems > MOST_EMPTY_ITEMS)
        throw corrupt('an array claims more items than it holds');
    }
  }
}

function skipper(node: AvroNode): Decoder {
  switch (node.kind) {
    case 'int':
    case 'long':
    case 'enum':
      return (source) => source.zigzagLong();
    case 'bytes':
    case 'string':
      return (source) => source.pass(source.zigzagInt());
    case 'record':
      return inTurn(node.fields.map((field) => skipper(field.node)));
    case 'union':
      return oneOf(node.branches.map(skipper));
    case 'array':
    case 'map': {
      const skipItem = inTurn([
        ...(node.kind === 'map' ? [skipper({ kind: 'string', type: node.type })] : []),
        skipper(node.items),
      ]);
      return (source) => readBlocks(source, skipItem);
    }
    default: {
      const width = node.kind === 'fixed' ? node.size : { null: 0, boolean: 1, float: 4, double: 8 }[node.kind];
      return (source) => source.pass(width);
    }
  }
}

function inTurn(steps: readonly Decoder[]): Decoder {
  return (source) => {
    for (let index = 0; index < steps.length; index++) steps[index](source);
  };
}

function oneOf(branches: readonly Decoder[]): Decoder {
  return (source) => branches[readBranch(source, branches.length)](source);
}

function bytesDecoder(written: AvroNode, builder: ColumnBuilder): Decoder {
  const { type, values } = builder;
  const size = written.kind === 'fixed' ? written.size : -1;
  if (type.kind === 'decimal') {
    const scale = written.type.kind === 'decimal' ? written.type.scale : type.scale;
    return (source) => {
      readDecimal(source, size < 0 ? source.zigzagInt() : size, scale, type, values);
      builder.endValue();
    };
  }
  return (source) => {
    values.copy(source.bytes, source.pass(size < 0 ? source.zigzagInt() : size), source.at);
    builder.endValue();
  };
}

function timestampDecoder(scale: number, builder: ColumnBuilder): Decoder {
  const [ticksPerSecond, nanosPerTick] = [10n ** BigInt(scale), 10 ** (9 - scale)];
  return (source) => {
    const ticks = BigInt(source.zigzagLong() >>> 0) | (BigInt(source.high) << 32n);
    const fraction = ((ticks % ticksPerSecond) + ticksPerSecond) % ticksPerSecond;
    const at = builder.values.claim(16);
    builder.values.view.setBigInt64(at, fraction * BigInt(nanosPerTick), true);
    builder.values.view.setBigInt64(at + 8, (ticks - fraction) / ticksPerSecond, true);
    builder.endValue();
  };
}

function floatingDecoder(written: AvroNode, builder: ColumnBuilder): Decoder {
  const isFloat = builder.type.kind === 'float';
  const read = (source: ByteReader): number => {
    if (written.kind === 'double') return source.view.getFloat64(source.pass(8), true);
    if (written.kind === 'float') return source.view.getFloat32(source.pass(4), true);
    return (source.zigzagLong() >>> 0) + source.high * 2 ** 32;
  };
  return (source) => {
    const at = builder.values.claim(isFloat ? 4 : 8);
    if (isFloat) builder.values.view.setFloat32(at, read(source), true);
    else builder.values.view.setFloat64(at, read(source), true);
    builder.endValue();
  };
}

function enumDecoder(
  symbols: readonly string[],
  wanted: Extract<AvroNode, { kind: 'enum' }>,
  builder: ColumnBuilder,
): Decoder {
  const known = new Set(wanted.symbols);
  const texts = symbols
    .map((symbol) => (known.has(symbol) ? symbol : wanted.fallback))
    .map((text) => text && Buffer.from(text));
  return (source) => {
    const index = readBranch(source, texts.length);
    const text = texts[index];
    if (!text) throw new SkepError('SCHEMA_MISMATCH', `the reader's enum has no symbol ${symbols[index]}`);
    builder.values.copy(text);
    builder.endValue();
  };
}

function listDecoder(written: AvroNode, wanted: AvroNode, list: ColumnBuilder): Decoder {
  const [items] = list.children;
  const [key, value] = items.children;
  const readItem =
    list.type.kind === 'array'
      ? decoder(written, wanted, items)
      : inTurn([
          bytesDecoder({ kind: 'string', type: key.type }, key),
          decoder(written, wanted, value),
          () => items.endValue(),
        ]);
  return (source) => {
    readBlocks(source, readItem);
    list.endValue();
  };
}

function defaultDecoder({ name, node, fallback }: AvroField, builder: ColumnBuilder): Decoder {
  if (!fallback)
    throw new SkepError('SCHEMA_MISMATCH', `it has no field ${name}, and the reader's schema gives no default`);
  const decode = decoder(node, node, builder);
  const encoded = new ByteReader(fallback);
  return () => {
    encoded.at = 0;
    decode(encoded);
  };
}

/** Fills one builder for each of the wanted fields, and passes over the others. */
export function fieldsDecoder(
  written: AvroRecord,
  wanted: readonly AvroField[],
  builders: readonly ColumnBuilder[],
): Decoder {
  const aliases = wanted.flatMap((field, index) => field.aliases.map((alias) => [alias, index] as const));
  const indexes = new Map([...aliases, ...wanted.map((field, index) => [field.name, index] as const)]);
  const missing = new Set(wanted.keys());
  const steps = written.fields.map(({ name, node }) => {
    const index = indexes.get(name) ?? -1;
    try {
      return missing.delete(index) ? decoder(node, wanted[index].node, builders[index]) : skipper(node);
    } catch (error) {
      throw errorAt(`column ${name}`, error);
    }
  });
  return inTurn([...steps, ...[...missing].map((index) => defaultDecoder(wanted[index], builders[index]))]);
}

/** For kinds that are the same, or that Avro promotes. */
function valueDecoder(written: AvroNode, wanted: AvroNode, builder: ColumnBuilder): Decoder {
  const { values } = builder;
  if (written.kind === 'record' && wanted.kind === 'record') {
    return inTurn([fieldsDecoder(written, wanted.fields, builder.children), () => builder.endValue()]);
  }
  if ('items' in written && 'items' in wanted) return listDecoder(written.items, wanted.items, builder);
  if (written.kind === 'enum' && wanted.kind === 'enum') return enumDecoder(written.symbols, wanted, builder);
  switch (wanted.kind) {
    case 'boolean':
      return (source) => {
        values.byte(source.byte() === 0 ? 0 : 1);
        builder.endValue();
      };
    case 'int':
      return (source) => {
        values.word(source.zigzagInt());
        builder.endValue();
      };
    case 'long':
      if (wanted.scale !== undefined)
        return timestampDecoder(('scale' in written && written.scale) || wanted.scale, builder);
      return (source) => {
        values.word(source.zigzagLong());
        values.word(source.high);
        builder.endValue();
      };
    case 'float':
    case 'double':
      return floatingDecoder(written, builder);
    default:
      return bytesDecoder(written, builder);
  }
}

function bestVariant(written: AvroNode, variants: readonly AvroNode[]): number {
  const tests = [
    (variant: AvroNode) => variant.kind === written.kind && variant.name === written.name,
    (variant: AvroNode) => variant.kind === written.kind,
    (variant: AvroNode) => PROMOTIONS[written.kind]?.includes(variant.kind),
  ];
  return tests.map((test) => variants.findIndex(test)).find((tag) => tag >= 0) ?? -1;
}

function decoder(written: AvroNode, wanted: AvroNode, builder: ColumnBuilder): Decoder {
  if (written.kind === 'union') return oneOf(written.branches.map((branch) => decoder(branch, wanted, builder)));
  if (written.kind === 'null') return () => builder.addNull();
  const variants = variantsOf(wanted);
  const tag = bestVariant(written, variants);
  if (tag < 0) {
    // A writer's union may have a branch that no value takes, so this fails only when one does.
    return () => {
      throw new SkepError('SCHEMA_MISMATCH', `an Avro ${written.kind} cannot be read as ${formatType(wanted.type)}`);
    };
  }
  if (variants.length === 1) return valueDecoder(written, variants[0], builder);
  return inTurn([valueDecoder(written, variants[tag], builder.children[tag]), () => builder.endVariant(tag)]);
}
