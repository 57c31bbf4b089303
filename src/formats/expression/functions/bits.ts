// Integers as bits, and in other bases.

import { allocateValues, asBytes, type FixedColumn, fixedColumn } from '../../batch/column.ts';
import { BIGINT, BINARY, INT, isInteger, STRING, TINYINT } from '../../batch/types.ts';
import { commonType } from '../coerce.ts';
import { broadcast } from '../columns.ts';
import { type EagerFunction, either, type Family, takes } from '../function.ts';
import { onScalars, rowWise } from '../row-wise.ts';

const ALL_BITS = 2n ** 64n - 1n;

function bitwise(help: string, count: number, combine: (a: number, b: number) => number): EagerFunction {
  return {
    help,
    signature: (args) => {
      const type = commonType([TINYINT, ...args.map((arg) => arg.type)]);
      return type && isInteger(type) ? takes(new Array(count).fill(type), type)(args) : undefined;
    },
    body: (args, { type, length, arena, validity }) => {
      const [a, b = a] = args.map((column) => asBytes((broadcast(column, length, arena) as FixedColumn).values));
      const values = allocateValues(type, length, arena);
      const bytes = asBytes(values);
      for (let at = 0; at < bytes.length; at++) bytes[at] = combine(a[at], b[at]);
      return fixedColumn(type, values, validity);
    },
  };
}

/** As in Java, only the count's lowest five or six bits matter, and bits that leave are lost. */
function shift(help: string, move: (value: bigint, count: bigint, width: number) => bigint): EagerFunction {
  return {
    help,
    signature: (args) => {
      const type = args[0]?.type.kind === 'bigint' ? BIGINT : INT;
      return takes([type, INT], type)(args);
    },
    body: onScalars((value: number | bigint, count: number) => {
      const width = typeof value === 'bigint' ? 64 : 32;
      return BigInt.asIntN(width, move(BigInt(value), BigInt(count & (width - 1)), width));
    }),
  };
}

/** Reads digits up to the first that is none. As in MySQL, the value is unsigned unless `toBase` is negative. */
function convertBase(text: string, fromBase: number, toBase: number): string | null {
  const [from, to] = [fromBase, Math.abs(toBase)];
  if (Math.min(from, to) < 2 || Math.max(from, to) > 36 || text === '') return null;
  const hasMinus = text.startsWith('-');
  let value = 0n;
  for (const character of text.slice(Number(hasMinus))) {
    const digit = Number.parseInt(character, from);
    if (Number.isNaN(digit) || value > ALL_BITS) break;
    value = value * BigInt(from) + BigInt(digit);
  }
  const signed = BigInt.asIntN(64, value > ALL_BITS ? ALL_BITS : value);
  if (toBase < 0) return (hasMinus && signed > 0n ? -signed : signed).toString(to).toUpperCase();
  return BigInt.asUintN(64, hasMinus ? (signed < 0n ? -1n : -signed) : signed)
    .toString(to)
    .toUpperCase();
}

function hex(value: bigint | Uint8Array): string {
  return (
    typeof value === 'bigint' ? BigInt.asUintN(64, value).toString(16) : Buffer.from(value).toString('hex')
  ).toUpperCase();
}

export const bits: Family = {
  '&': bitwise('a & b - the bits set in both', 2, (a, b) => a & b),
  '|': bitwise('a | b - the bits set in either', 2, (a, b) => a | b),
  '^': bitwise('a ^ b - the bits set in just one', 2, (a, b) => a ^ b),
  '~': bitwise('~a - every bit inverted', 1, (a) => ~a),
  shiftleft: shift('shiftleft(a, n) - the bits moved n places up', (value, count) => value << count),
  shiftright: shift(
    'shiftright(a, n) - the bits moved n places down, keeping the sign',
    (value, count) => value >> count,
  ),
  shiftrightunsigned: shift(
    'shiftrightunsigned(a, n) - the bits moved n places down, with zeros above',
    (value, count, width) => BigInt.asUintN(width, value) >> count,
  ),
  bin: {
    help: 'bin(n) - the binary digits of a BIGINT',
    signature: takes([BIGINT], STRING),
    body: onScalars((value: bigint) => BigInt.asUintN(64, value).toString(2)),
  },
  hex: {
    help: 'hex(x) - the hexadecimal digits of an integer, or of the bytes of text or binary',
    signature: either(takes([BINARY], STRING), takes([BIGINT], STRING)),
    body: onScalars(hex),
  },
  unhex: {
    help: 'unhex(text) - the bytes that hexadecimal digits stand for, or NULL if it has other characters',
    signature: takes([STRING], BINARY),
    body: rowWise((text: string) =>
      /[^\da-f]/i.test(text) ? null : Buffer.from(text.length % 2 ? `0${text}` : text, 'hex'),
    ),
  },
  conv: {
    help: 'conv(digits, from_base, to_base) - a 64-bit number in another base, with a sign if to_base is negative',
    signature: takes([STRING, INT, INT], STRING),
    body: rowWise(convertBase),
  },
};
