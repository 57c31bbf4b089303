// Binary as text, for the SerDes that store it so.

import type { Arena } from '../batch/arena.ts';
import { asBuffer, asBytes, type BytesColumn, bytesColumn } from '../batch/column.ts';
import { BINARY, type DataType, STRING } from '../batch/types.ts';

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** `write` appends one value at `to`, and gives its length. */
function convertValues(
  { offsets, length, validity }: BytesColumn,
  type: DataType,
  mostBytes: number,
  arena: Arena,
  write: (start: number, end: number, target: Buffer, to: number) => number,
): BytesColumn {
  const target = asBuffer(arena.bytes(mostBytes));
  const ends = arena.int32(length + 1);
  ends[0] = 0;
  for (let row = 0; row < length; row++) {
    ends[row + 1] = ends[row] + write(offsets[row], offsets[row + 1], target, ends[row]);
  }
  return bytesColumn(type, ends, asBytes(target.subarray(0, ends[length])), validity);
}

export function encodeBase64(column: BytesColumn, arena: Arena): BytesColumn {
  const source = asBuffer(column.data);
  const mostBytes = Math.ceil(source.length / 3) * 4 + column.length * 4;
  return convertValues(column, STRING, mostBytes, arena, (start, end, target, to) =>
    target.write(source.toString('base64', start, end), to, 'latin1'),
  );
}

function isBase64(text: string): boolean {
  return BASE64.test(text) && (text.endsWith('=') ? text.length % 4 === 0 : text.length % 4 !== 1);
}

/** As in Hive, text that is not base64 stands for its own bytes. */
export function decodeBase64(column: BytesColumn, arena: Arena): BytesColumn {
  const source = asBuffer(column.data);
  return convertValues(column, BINARY, source.length, arena, (start, end, target, to) => {
    const text = source.toString('latin1', start, end);
    return target.write(text, to, isBase64(text) ? 'base64' : 'latin1');
  });
}
