// Columns into LazyBinary values.

import type { Arena } from '../batch/arena.ts';
import { isValid } from '../batch/bitmap.ts';
import {
  asBytes,
  asWords,
  byteWidth,
  type Column,
  type FixedColumn,
  type ListColumn,
  type StructColumn,
} from '../batch/column.ts';
import { plainBytes } from '../batch/take.ts';
import { isNested } from '../batch/types.ts';
import type { ByteWriter } from '../binary/byte-writer.ts';
import { significantBytes } from '../binary/decimals.ts';
import { SkepError } from '../errors.ts';
import { writeTimestamp } from './timestamps.ts';

/** Encodes one row that is not null. */
export type Encoder = (row: number) => void;

export function fieldsEncoder(columns: readonly Column[], out: ByteWriter, arena: Arena): Encoder {
  const encoders = columns.map((column) => sizedEncoder(column, out, arena));
  const validities = columns.map((column) => column.validity);
  return (row) => {
    let flags = 0;
    for (let index = 0; index < encoders.length; index++) {
      if ((index & 7) === 0) {
        flags = out.length;
        out.byte(0);
      }
      if (!isValid(validities[index], row)) continue;
      out.bytes[flags] |= 1 << (index & 7);
      encoders[index](row);
    }
  };
}

function itemsEncoder({ type, offsets, items }: ListColumn, out: ByteWriter, arena: Arena): Encoder {
  const members = type.kind === 'map' ? (items as StructColumn).children : [items];
  const encoders = members.map((member) => sizedEncoder(member, out, arena));
  return (row) => {
    const count = (offsets[row + 1] - offsets[row]) * members.length;
    out.vlong(count / members.length);
    const flags = out.length;
    for (let index = 0; index < count; index += 8) out.byte(0);
    for (let index = 0; index < count; index++) {
      const member = index % members.length;
      const item = offsets[row] + (index - member) / members.length;
      if (!isValid(members[member].validity, item)) continue;
      out.bytes[flags + (index >>> 3)] |= 1 << (index & 7);
      encoders[member](item);
    }
  };
}

function fixedEncoder({ type, values }: FixedColumn, out: ByteWriter): Encoder {
  const bytes = asBytes(values);
  const width = byteWidth(type);
  const words = width >= 4 ? asWords(values) : new Int32Array();
  switch (type.kind) {
    case 'int':
    case 'date':
      return (row) => out.vlong(words[row]);
    case 'bigint':
      return (row) => out.vlong(words[2 * row], words[2 * row + 1]);
    case 'decimal':
      return (row) => {
        const length = significantBytes(bytes, row * width, width);
        out.vlong(type.scale);
        out.vlong(length);
        out.copyReversed(bytes, row * width, length);
      };
    case 'timestamp':
      return (row) => writeTimestamp(words, row, out);
    case 'instant':
      throw new SkepError('UNSUPPORTED', 'LazyBinary with TIMESTAMP WITH LOCAL TIME ZONE is not supported');
    default:
      return (row) => out.copyReversed(bytes, row * width, width);
  }
}

/** For a value whose extent is recorded elsewhere. */
export function bareEncoder(column: Column, out: ByteWriter, arena: Arena): Encoder {
  switch (column.layout) {
    case 'fixed':
      return fixedEncoder(column, out);
    case 'list':
      return itemsEncoder(column, out, arena);
    case 'struct':
      return fieldsEncoder(column.children, out, arena);
    case 'union': {
      const encoders = column.children.map((child) => sizedEncoder(child, out, arena));
      return (row) => {
        const tag = column.tags[row];
        out.byte(tag);
        if (isValid(column.children[tag].validity, row)) encoders[tag](row);
      };
    }
    default: {
      const { offsets, data } = plainBytes(column, arena);
      return (row) => out.copy(data, offsets[row], offsets[row + 1]);
    }
  }
}

function sizedEncoder(column: Column, out: ByteWriter, arena: Arena): Encoder {
  if (column.layout === 'bytes' || column.layout === 'dictionary') {
    const { offsets, data } = plainBytes(column, arena);
    return (row) => {
      out.vlong(offsets[row + 1] - offsets[row]);
      out.copy(data, offsets[row], offsets[row + 1]);
    };
  }
  const encode = bareEncoder(column, out, arena);
  if (!isNested(column.type)) return encode;
  return (row) => {
    const size = out.claim(4);
    encode(row);
    out.view.setInt32(size, out.length - size - 4);
  };
}
