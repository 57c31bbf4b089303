// Bytes that are looked at before they are consumed, so that a reader can stop at the end of a line.

import type { Arena } from '../batch/arena.ts';
import { concatBytes } from '../batch/concat.ts';
import type { InputFile } from '../storage/storage.ts';

export interface ByteSource {
  /** The next `length` bytes, or fewer if that is all there are. */
  peek(length: number, arena: Arena): Promise<Uint8Array>;
  /** Consumes bytes that were peeked at. */
  skip(length: number): void;
}

export function rangeSource(file: InputFile, start: number, end: number): ByteSource {
  let position = start;
  return {
    peek: (length, arena) => file.read(position, Math.min(length, end - position), arena),
    skip(length) {
      position += length;
    },
  };
}

export function streamSource(pieces: AsyncIterator<Uint8Array>): ByteSource {
  const held: Uint8Array[] = [];
  let heldBytes = 0;
  /** The held pieces that make up the first `length` bytes, the last perhaps cut short. */
  const leading = (length: number): Uint8Array[] => {
    const parts = [];
    for (let left = length; left > 0 && parts.length < held.length; left -= held[parts.length - 1].length) {
      parts.push(held[parts.length].subarray(0, left));
    }
    return parts;
  };
  return {
    async peek(length, arena) {
      while (heldBytes < length) {
        const { done, value } = await pieces.next();
        if (done) break;
        held.push(value);
        heldBytes += value.length;
      }
      return concatBytes(leading(length), arena);
    },
    skip(length) {
      const parts = leading(length);
      const last = parts.pop();
      held.splice(0, parts.length);
      if (last) held[0] = held[0].subarray(last.length);
      heldBytes -= length;
    },
  };
}
