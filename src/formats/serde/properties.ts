// Reading Hive's table and SerDe properties.

import { SkepError } from '../errors.ts';
import type { FormatOptions } from '../files/format.ts';

export function invalidSetting(name: string, value: unknown, expected: string): SkepError {
  return new SkepError('INVALID_ARGUMENT', `${name} must be ${expected}, not ${JSON.stringify(value)}`);
}

export function flagProperty({ properties }: FormatOptions, name: string, fallback = false): boolean {
  const value = properties?.[name];
  return value === undefined ? fallback : value.toLowerCase() === 'true';
}

/**
 * The first of some properties that is set, as a delimiter byte. Hive takes a number such as '9' or '-2' as the byte's
 * value. Of longer text it would use only the first character, which is never what was meant.
 */
export function byteProperty({ properties }: FormatOptions, ...names: string[]): Uint8Array | undefined {
  const name = names.find((candidate) => properties?.[candidate]);
  if (name === undefined || !properties) return undefined;
  const value = properties[name];
  if (/^[-+]?\d+$/.test(value) && Number(value) >= -128 && Number(value) <= 127) return Uint8Array.of(Number(value));
  if (value.length === 1 && value <= '\xff') return Uint8Array.of(value.charCodeAt(0));
  throw invalidSetting(name, value, 'one byte (MultiDelimitSerDe takes a longer field delimiter)');
}

/** A named option that holds a delimiter, as UTF-8. */
export function delimiterOption(name: string, value: string | undefined): Uint8Array | undefined {
  if (value === undefined) return undefined;
  if (typeof value !== 'string' || value === '') throw invalidSetting(name, value, 'one or more characters');
  return Buffer.from(value);
}

export function asciiCharacter(name: string, value: string): number {
  if (typeof value !== 'string' || Buffer.byteLength(value) !== 1)
    throw invalidSetting(name, value, 'one ASCII character');
  return value.charCodeAt(0);
}
