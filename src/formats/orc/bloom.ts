// Asking a row group's bloom filter about a value.

import { isValid } from '../batch/bitmap.ts';
import type { Scalar } from '../batch/scalar.ts';
import { type DataType, isBytes, isFloating, isInteger } from '../batch/types.ts';
import { orcWriteKernel } from '../kernels/orc-write.ts';
import { withScratch } from '../kernels/scratch.ts';
import { decimalText, splitMillis } from './scalar-forms.ts';

/** No writer uses near this many, so a filter that claims more is damaged. */
const MOST_HASH_FUNCTIONS = 256;

function hashBytes(bytes: Uint8Array): bigint {
  return withScratch((scratch) => orcWriteKernel().hashBytes(scratch.copyIn(bytes), bytes.length));
}

function hashOf(type: DataType, value: Scalar): bigint | undefined {
  const kernel = orcWriteKernel();
  if (isBytes(type)) return hashBytes(value as Uint8Array);
  if (isFloating(type)) return kernel.hashDouble(value as number);
  if (isInteger(type) || type.kind === 'date') return kernel.hashInteger(BigInt(value as number | bigint));
  if (type.kind === 'decimal') return hashBytes(Buffer.from(decimalText(value as bigint, type.scale)));
  if (type.kind === 'timestamp' || type.kind === 'instant')
    return kernel.hashInteger(splitMillis(value as bigint).millis);
  return undefined;
}

/** False if no row has the value, which must be as the file stores it: CHAR padded, a date in the file's calendar. */
export function bloomMayContain(bitset: Uint8Array, numHashFunctions: number, type: DataType, value: Scalar): boolean {
  const hash = hashOf(type, value);
  if (hash === undefined || bitset.length === 0 || numHashFunctions > MOST_HASH_FUNCTIONS) return true;
  for (let round = 1; round <= numHashFunctions; round++) {
    if (!isValid(bitset, orcWriteKernel().bloomBit(hash, round, 8 * bitset.length))) return false;
  }
  return true;
}
