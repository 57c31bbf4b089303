// What the parsers are told and what they answer. src/formats/kernels/text.ts has the same numbers.

export const PARSED: i32 = 0;
export const NULL: i32 = 1;
export const FAILED: i32 = 2;
/** A well-formed floating-point number whose rounding needs more precision than the kernel has. */
export const UNDECIDED: i32 = 3;

/** Fail rather than cut or truncate. */
export const STRICT: i32 = 1;
/** Integers and booleans may have blanks around them, as the other types always may. */
export const BLANKS_AROUND: i32 = 2;
export const EMPTY_IS_NULL: i32 = 4;
/** T, F, 1 and 0 are booleans too. */
export const SHORT_BOOLEANS: i32 = 8;
/** Text loses its trailing spaces, as CHAR does. */
export const UNPADDED: i32 = 16;

export const BOOLEAN: i32 = 0;
export const TINYINT: i32 = 1;
export const SMALLINT: i32 = 2;
export const INT: i32 = 3;
export const BIGINT: i32 = 4;
export const FLOAT: i32 = 5;
export const DOUBLE: i32 = 6;
export const DECIMAL: i32 = 7;
export const WIDE_DECIMAL: i32 = 8;
export const DATE: i32 = 9;
export const TIMESTAMP: i32 = 10;
export const INSTANT: i32 = 11;

export function widthOf(kind: i32): usize {
  if (kind === BOOLEAN || kind === TINYINT) return 1;
  if (kind === SMALLINT) return 2;
  if (kind === INT || kind === FLOAT || kind === DATE) return 4;
  return kind === BIGINT || kind === DOUBLE || kind === DECIMAL ? 8 : 16;
}
