// Node's CRC-32 works from tables. A kernel first folds long input to a short remainder, which is twice as fast.

import { crc32 as tableCrc32 } from 'node:zlib';
import { copyBytes } from '../batch/column.ts';
import { decodeKernel } from '../kernels/decode.ts';
import { heap } from '../kernels/heap.ts';
import { heapBytes, Scratch } from '../kernels/scratch.ts';

const REMAINDER_BYTES = 1200;
const LEAST_PIECE_BYTES = 8 << 10;
/** It stays in the second cache. */
const MOST_PIECE_BYTES = 128 << 10;
const CLEAR_REGISTER = 0xffff_ffff;

/** Allocated once, since the input may be a view of the heap, which an allocation could detach. */
const REMAINDER = new Scratch().allocate(2 * REMAINDER_BYTES + MOST_PIECE_BYTES);
const PIECE = REMAINDER + 2 * REMAINDER_BYTES;

/** The CRC-32 of the bytes that gave `before`, followed by these. */
export function crc32(bytes: Uint8Array, before = 0): number {
  let sum = before;
  let rest = bytes;
  while (rest.length >= LEAST_PIECE_BYTES) {
    const piece = rest.subarray(0, MOST_PIECE_BYTES);
    copyBytes(piece, heap.u8, PIECE);
    decodeKernel().foldCrc32(PIECE, PIECE + piece.length, sum, REMAINDER);
    sum = tableCrc32(heapBytes(REMAINDER, REMAINDER_BYTES), CLEAR_REGISTER);
    rest = rest.subarray(piece.length);
  }
  return rest.length === 0 ? sum : tableCrc32(rest, sum);
}
