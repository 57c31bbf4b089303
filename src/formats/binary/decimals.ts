// Decimals as Java's BigInteger stores them: the fewest big-endian bytes of two's complement.

import { asBuffer, isWide } from '../batch/column.ts';
import { formatType } from '../batch/type-text.ts';
import type { DecimalType } from '../batch/types.ts';
import { corrupt, SkepError } from '../errors.ts';
import type { ByteReader } from './byte-reader.ts';
import type { ByteWriter } from './byte-writer.ts';

/** Up to this many bytes, a double holds the value exactly. */
const MOST_NUMBER_BYTES = 6;
const MOST_STORED_BYTES = 64;
const MOST_SCALE = 128;
const POWERS = Array.from({ length: 39 }, (_, digits) => Number(`1e${digits}`));

function addWords(target: ByteWriter, type: DecimalType, value: bigint): void {
  for (let word = 0n; word < (isWide(type) ? 4n : 2n); word++)
    target.word(Number(BigInt.asIntN(32, value >> (32n * word))));
}

/** A value with more decimal places than its column is rounded half up, as Hive does. */
function rescaled(bytes: Uint8Array, shift: number): bigint {
  const value = BigInt.asIntN(8 * bytes.length, BigInt(`0x0${asBuffer(bytes).toString('hex')}`));
  const factor = 10n ** BigInt(Math.abs(shift));
  return shift >= 0 ? value * factor : (value + (value < 0n ? -factor : factor) / 2n) / factor;
}

/** Reads `length` bytes that have `scale` decimal places, and appends them as a value of `type`. */
export function readDecimal(
  source: ByteReader,
  length: number,
  scale: number,
  type: DecimalType,
  target: ByteWriter,
): void {
  const start = source.pass(length);
  const shift = type.scale - scale;
  if (length >= 1 && length <= MOST_NUMBER_BYTES && shift >= 0) {
    let value = (source.bytes[start] << 24) >> 24;
    for (let at = start + 1; at < source.at; at++) value = value * 256 + source.bytes[at];
    value *= POWERS[shift];
    if (Number.isSafeInteger(value) && Math.abs(value) < POWERS[type.precision]) {
      target.word(value);
      target.word(Math.floor(value / 2 ** 32));
      if (isWide(type)) for (let word = 2; word < 4; word++) target.word(value < 0 ? -1 : 0);
      return;
    }
  }
  if (length > MOST_STORED_BYTES || Math.abs(scale) > MOST_SCALE) throw corrupt('a decimal is far too long');
  const value = rescaled(source.bytes.subarray(start, source.at), shift);
  if ((value < 0n ? -value : value) >= 10n ** BigInt(type.precision)) {
    throw new SkepError('INVALID_VALUE', `a stored value does not fit ${formatType(type)}`);
  }
  addWords(target, type, value);
}

/** How many of the `width` little-endian bytes at `start` the value needs. */
export function significantBytes(bytes: Uint8Array, start: number, width: number): number {
  const sign = bytes[start + width - 1] >= 0x80 ? 0xff : 0;
  let length = width;
  while (length > 1 && bytes[start + length - 1] === sign && (bytes[start + length - 2] ^ sign) < 0x80) length--;
  return length;
}
