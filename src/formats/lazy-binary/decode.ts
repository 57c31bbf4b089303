// LazyBinary values into columns.

import { isBytes, isNested } from '../batch/types.ts';
import type { ByteReader } from '../binary/byte-reader.ts';
import type { ColumnBuilder } from '../binary/column-builder.ts';
import { readDecimal } from '../binary/decimals.ts';
import { corrupt, SkepError } from '../errors.ts';
import { readTimestamp } from './timestamps.ts';

/** Decodes one value that is not null, and adds it to its builder. */
export type Decoder = (source: ByteReader) => void;

/** A bit for each field, in a byte before every eight. A record that ends early has NULL for the rest. */
export function fieldsDecoder(builders: readonly ColumnBuilder[]): Decoder {
  const decoders = builders.map(sizedDecoder);
  return (source) => {
    let present = 0;
    for (let index = 0; index < decoders.length; index++) {
      if ((index & 7) === 0) present = source.at < source.end ? source.byte() : 0;
      if ((present >>> (index & 7)) & 1) decoders[index](source);
      else builders[index].addNull();
    }
  };
}

/** A count, a bit for each member of each item, and the members. An array's item has one member and a map's two. */
function itemsDecoder(list: ColumnBuilder): Decoder {
  const [items] = list.children;
  const members = list.type.kind === 'map' ? items.children : [items];
  const decoders = members.map(sizedDecoder);
  return (source) => {
    const count = source.vint() * members.length;
    const bits = source.pass(count < 0 ? count : Math.ceil(count / 8));
    for (let index = 0; index < count; index++) {
      const member = index % members.length;
      if ((source.bytes[bits + (index >>> 3)] >>> (index & 7)) & 1) decoders[member](source);
      else members[member].addNull();
      if (member === 1) items.endValue();
    }
    list.endValue();
  };
}

function unionDecoder(union: ColumnBuilder): Decoder {
  const decoders = union.children.map(sizedDecoder);
  return (source) => {
    const tag = source.byte();
    if (tag >= decoders.length) throw corrupt(`a union has no variant ${tag}`);
    if (source.at < source.end) decoders[tag](source);
    else union.children[tag].addNull();
    union.endVariant(tag);
  };
}

export function bigEndianDecoder(builder: ColumnBuilder, width: number): Decoder {
  return (source) => {
    builder.values.copyReversed(source.bytes, source.pass(width), width);
    builder.endValue();
  };
}

/** For a value whose extent is known, so that a variable-length one runs to `source.end`. */
export function bareDecoder(builder: ColumnBuilder): Decoder {
  const { type, values } = builder;
  switch (type.kind) {
    case 'void':
      return () => builder.addNull();
    case 'boolean':
      return (source) => {
        values.byte(source.byte() === 0 ? 0 : 1);
        builder.endValue();
      };
    case 'tinyint':
      return bigEndianDecoder(builder, 1);
    case 'smallint':
      return bigEndianDecoder(builder, 2);
    case 'float':
      return bigEndianDecoder(builder, 4);
    case 'double':
      return bigEndianDecoder(builder, 8);
    case 'int':
    case 'date':
      return (source) => {
        values.word(source.vint());
        builder.endValue();
      };
    case 'bigint':
      return (source) => {
        values.word(source.vlong());
        values.word(source.high);
        builder.endValue();
      };
    case 'decimal':
      return (source) => {
        const scale = source.vint();
        readDecimal(source, source.vint(), scale, type, values);
        builder.endValue();
      };
    case 'timestamp':
      return (source) => {
        readTimestamp(source, values);
        builder.endValue();
      };
    case 'instant':
      throw new SkepError('UNSUPPORTED', 'LazyBinary with TIMESTAMP WITH LOCAL TIME ZONE is not supported');
    case 'array':
    case 'map':
      return itemsDecoder(builder);
    case 'union':
      return unionDecoder(builder);
    case 'struct': {
      const decodeFields = fieldsDecoder(builder.children);
      return (source) => {
        decodeFields(source);
        builder.endValue();
      };
    }
    default:
      return (source) => {
        values.copy(source.bytes, source.pass(source.end - source.at), source.end);
        builder.endValue();
      };
  }
}

/** For a value among others, where text starts with a variable-length size and a nested value with a 32-bit one. */
function sizedDecoder(builder: ColumnBuilder): Decoder {
  const decode = bareDecoder(builder);
  if (isBytes(builder.type)) {
    return (source) => {
      builder.values.copy(source.bytes, source.pass(source.vint()), source.at);
      builder.endValue();
    };
  }
  if (!isNested(builder.type)) return decode;
  return (source) => {
    const start = source.pass(source.int32());
    const { at: after, end } = source;
    source.at = start;
    source.end = after;
    decode(source);
    source.at = after;
    source.end = end;
  };
}
