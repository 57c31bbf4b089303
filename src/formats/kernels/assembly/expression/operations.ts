// The numbers match `Operation` in kernels/expression.ts.

export const ADD = 0;
export const SUBTRACT = 1;
export const MULTIPLY = 2;
export const DIVIDE = 3;
export const REMAINDER = 4;

export function fitsInt32(value: i64): bool {
  return value === <i64>(<i32>value);
}

/** The upper half of a 128-bit product. */
export function multiplyHigh(a: i64, b: i64): i64 {
  const aLow = <u64>(<u32>a);
  const bLow = <u64>(<u32>b);
  const cross = (a >> 32) * <i64>bLow + <i64>((aLow * bLow) >> 32);
  const otherCross = <i64>aLow * (b >> 32) + <i64>(<u32>cross);
  return (a >> 32) * (b >> 32) + (cross >> 32) + (otherCross >> 32);
}
