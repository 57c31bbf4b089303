export { compareBytes, compareFloats, compareIntegers } from './compare';
export { calculateDecimals } from './decimal';
export { calculateIntegers } from './integer';
export { matchLike } from './like';
