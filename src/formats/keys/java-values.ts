// Decimals and timestamps as Hive's Java classes hash and serialize them.

import { NANOS_PER_SECOND } from '../batch/scalar.ts';

function toInt32(value: bigint): number {
  return Number(BigInt.asIntN(32, value));
}

/** Hive drops the zeros that end a fraction. */
function normalized(unscaled: bigint, scale: number): [unscaled: bigint, scale: number] {
  return scale > 0 && unscaled % 10n === 0n ? normalized(unscaled / 10n, scale - 1) : [unscaled, scale];
}

function hashOfMagnitude(magnitude: bigint): number {
  return magnitude === 0n ? 0 : (Math.imul(31, hashOfMagnitude(magnitude >> 32n)) + toInt32(magnitude)) | 0;
}

/** As `BigDecimal.hashCode`. */
export function decimalHashCode(value: bigint, valueScale: number): number {
  const [unscaled, scale] = normalized(value, valueScale);
  return Math.imul(31, unscaled < 0n ? -hashOfMagnitude(-unscaled) : hashOfMagnitude(unscaled)) + scale;
}

function bigEndian(value: bigint, byteLength: number): number[] {
  return Array.from({ length: byteLength }, (_, index) =>
    Number((value >> BigInt(8 * (byteLength - 1 - index))) & 0xffn),
  );
}

function bitLength(value: bigint): number {
  const positive = value < 0n ? ~value : value;
  return positive === 0n ? 0 : positive.toString(2).length;
}

/** As `BigInteger.toByteArray` of the unscaled value. */
export function decimalBytes(value: bigint, scale: number): Uint8Array {
  const [unscaled] = normalized(value, scale);
  return Uint8Array.from(bigEndian(unscaled, Math.floor(bitLength(unscaled) / 8) + 1));
}

function secondsAndNanos(time: bigint): [seconds: bigint, nanos: bigint] {
  const nanos = ((time % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
  return [(time - nanos) / NANOS_PER_SECOND, nanos];
}

export function timestampHashCode(time: bigint): number {
  const [seconds, nanos] = secondsAndNanos(time);
  const packed = (seconds << 30n) | nanos;
  return toInt32(packed ^ (packed >> 32n));
}

/** Hadoop's variable-length integer. */
function variableLong(value: bigint): number[] {
  if (value >= -112n && value <= 127n) return [Number(value)];
  const byteLength = Math.ceil(bitLength(value) / 8);
  return [(value < 0n ? -120 : -112) - byteLength, ...bigEndian(value < 0n ? ~value : value, byteLength)];
}

/** As `TimestampWritableV2.getBytes`: 31 bits of seconds, then the fraction's digits reversed, then the other bits. */
export function timestampBytes(time: bigint): Uint8Array {
  const [seconds, nanos] = secondsAndNanos(time);
  const upperSeconds = seconds >> 31n;
  const reversed = BigInt([...`${nanos}`.padStart(9, '0')].reverse().join(''));
  const rest = upperSeconds === 0n ? [reversed].filter(Boolean) : [~reversed, upperSeconds];
  const first = BigInt.asUintN(31, seconds) | (rest.length > 0 ? 1n << 31n : 0n);
  return Uint8Array.from([...bigEndian(first, 4), ...rest.flatMap(variableLong)]);
}
