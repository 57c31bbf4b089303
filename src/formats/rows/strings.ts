// JavaScript strings to and from a column's UTF-8. One call for a whole column is far quicker than one for each value.

import { isAscii } from 'node:buffer';
import type { Arena } from '../batch/arena.ts';
import { asBuffer, type BytesColumn, bytesColumn } from '../batch/column.ts';
import { offsetsOf, validityOf } from '../batch/scalar.ts';
import { type DataType, STRING } from '../batch/types.ts';
import { SkepError } from '../errors.ts';

/** A substring keeps its whole parent alive, so parents stay small. */
const PARENT_BYTES = 32 << 10;
const MOST_JOINED_UNITS = 1 << 27;

/** A null row gives ''. Bytes that are not UTF-8 become U+FFFD, and a leading U+FEFF stays. */
export function decodeStrings({ length, offsets, data }: BytesColumn): string[] {
  const strings = new Array<string>(length);
  const bytes = asBuffer(data);
  for (let row = 0, end = 1; row < length; end++) {
    const start = offsets[row];
    while (end < length && offsets[end + 1] - start <= PARENT_BYTES) end++;
    if (isAscii(bytes.subarray(start, offsets[end]))) {
      const parent = bytes.toString('latin1', start, offsets[end]);
      for (; row < end; row++) strings[row] = parent.slice(offsets[row] - start, offsets[row + 1] - start);
    } else {
      for (; row < end; row++) strings[row] = bytes.toString('utf8', offsets[row], offsets[row + 1]);
    }
  }
  return strings;
}

function utf8Length(text: string): number {
  if (text.isWellFormed()) return Buffer.byteLength(text);
  throw new SkepError(
    'INVALID_VALUE',
    `${JSON.stringify(text.slice(0, 40))} has a lone surrogate, which UTF-8 cannot hold`,
  );
}

/** Null and undefined become NULL. It does not check the length or padding of CHAR and VARCHAR. */
export function encodeStrings(
  strings: readonly (string | null | undefined)[],
  arena: Arena,
  type: DataType = STRING,
): BytesColumn {
  const validity = validityOf(strings, arena);
  let offsets = offsetsOf(strings, arena);
  const units = offsets[strings.length];
  const pieces = units <= MOST_JOINED_UNITS ? [strings.join('')] : strings.map((text) => text ?? '');
  if (pieces.some((piece) => Buffer.byteLength(piece) !== piece.length)) {
    const lengths = strings.map((text) => ({ length: utf8Length(text ?? '') }));
    offsets = offsetsOf(lengths, arena);
  }
  const data = asBuffer(arena.bytes(offsets[strings.length]));
  let at = 0;
  for (const piece of pieces) at += data.write(piece, at);
  return bytesColumn(type, offsets, new Uint8Array(data.buffer, data.byteOffset, data.length), validity);
}
