// Powers of ten to 128 bits, which floating-point parsing and printing share.

export const LEAST_POWER = -343;
export const MOST_POWER = 324;
const TABLE = memory.data((MOST_POWER - LEAST_POWER + 1) * 16, 16);

/** The caller fills the table before the first use: each power's leading 128 bits, rounded down, low word first. */
export function powerTable(): usize {
  return TABLE;
}

export function powerLow(exponent: i32): u64 {
  return load<u64>(TABLE + <usize>(exponent - LEAST_POWER) * 16);
}

export function powerHigh(exponent: i32): u64 {
  return load<u64>(TABLE + <usize>(exponent - LEAST_POWER) * 16, 8);
}

/** floor(log2(10^exponent)) */
export function binaryExponent(exponent: i32): i32 {
  return (exponent * 1741647) >> 19;
}
