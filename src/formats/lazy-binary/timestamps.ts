// Hive's binary timestamp: the low 31 bits of the seconds and a flag, then the nanoseconds with their digits reversed.
// Those are negated when the rest of the seconds follows.

import type { ByteReader } from '../binary/byte-reader.ts';
import type { ByteWriter } from '../binary/byte-writer.ts';
import { corrupt } from '../errors.ts';

const MORE_FOLLOWS = 1 << 31;
const NANOS_DIGITS = 9;

function reverseDigits(value: number): number {
  let reversed = 0;
  for (let digit = 0, rest = value; digit < NANOS_DIGITS; digit++, rest = (rest / 10) | 0)
    reversed = reversed * 10 + (rest % 10);
  return reversed;
}

export function readTimestamp(source: ByteReader, target: ByteWriter): void {
  const first = source.int32();
  const second = first & MORE_FOLLOWS ? source.vint() : 0;
  const upper = second < 0 ? source.vint() : 0;
  const reversed = second < 0 ? ~second : second;
  if (reversed >= 10 ** NANOS_DIGITS) throw corrupt('a timestamp has more than a second of nanoseconds');
  target.word(reverseDigits(reversed));
  target.word(0);
  target.word((first & ~MORE_FOLLOWS) | (upper << 31));
  target.word(upper >> 1);
}

/** `words` are those of a timestamp column. */
export function writeTimestamp(words: Int32Array, row: number, target: ByteWriter): void {
  const reversed = reverseDigits(words[4 * row]);
  const low = words[4 * row + 2];
  const upper = (words[4 * row + 3] << 1) | (low >>> 31);
  target.int32(reversed !== 0 || upper !== 0 ? low | MORE_FOLLOWS : low);
  if (reversed !== 0 || upper !== 0) target.vlong(upper === 0 ? reversed : ~reversed);
  if (upper !== 0) target.vlong(upper);
}
