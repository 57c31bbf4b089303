// Byte arrays from offsets and data.

import { offsetAt } from '../shared/byte-strings';
import { copyMostlyShort } from '../shared/copy-mostly-short';

/** Writes each value after its length, and gives the address after the last. */
export function writePlainBytes(offsets: usize, data: usize, count: i32, target: usize): usize {
  let to = target;
  for (let i = 0; i < count; i++) {
    const from = data + offsetAt(offsets, i);
    const byteLength = offsetAt(offsets, i + 1) - offsetAt(offsets, i);
    store<i32>(to, byteLength);
    inline.always(copyMostlyShort(to + 4, from, byteLength));
    to += 4 + byteLength;
  }
  return to;
}
