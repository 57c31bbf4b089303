import { multiplyHigh } from '../shared/wide';

// The numbers match `Operation` in kernels/expression.ts.
export const ADD = 0;
export const SUBTRACT = 1;
export const MULTIPLY = 2;
export const DIVIDE = 3;
export const REMAINDER = 4;

/** The upper half of a signed 128-bit product. */
export function productHigh(x: i64, y: i64): i64 {
  if (x === <i64>(<i32>x) && y === <i64>(<i32>y)) return (x * y) >> 63;
  return <i64>multiplyHigh(x, y) - ((x >> 63) & y) - ((y >> 63) & x);
}
