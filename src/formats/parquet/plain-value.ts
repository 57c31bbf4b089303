// Single values in the form that statistics, bloom filters and dictionaries hold them.

import { asBytes } from '../batch/column.ts';
import type { Scalar } from '../batch/scalar.ts';
import type { PhysicalType } from './metadata.ts';

export interface Stored {
  readonly physical: PhysicalType;
  /** Of one stored value. It is 0 for booleans and byte arrays. */
  readonly physicalBytes: number;
}

/** An integer keeps its low bytes, and is big-endian only in a fixed-length array. */
export function physicalBytesOf({ physical, physicalBytes }: Stored, value: Scalar): Uint8Array {
  if (value instanceof Uint8Array) return value;
  if (physical === 'BOOLEAN') return Uint8Array.of(Number(value));
  if (physical === 'FLOAT') return asBytes(Float32Array.of(value as number));
  if (physical === 'DOUBLE') return asBytes(Float64Array.of(value as number));
  const bytes = new Uint8Array(physicalBytes);
  for (let i = 0, rest = BigInt(value as number | bigint); i < physicalBytes; i++, rest >>= 8n)
    bytes[i] = Number(rest & 0xffn);
  return physical === 'FIXED_LEN_BYTE_ARRAY' ? bytes.reverse() : bytes;
}

/** In a PLAIN page, unlike elsewhere, a byte array follows its length. */
export function plainValue(physical: PhysicalType, value: Uint8Array): Uint8Array {
  if (physical !== 'BYTE_ARRAY') return value;
  const bytes = Buffer.allocUnsafe(4 + value.length);
  bytes.set(value, bytes.writeUInt32LE(value.length));
  return bytes;
}
