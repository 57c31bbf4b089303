export { appendBytes, appendFloats, appendIntegers, packKeys, placeKeys, reserveBytes } from './encode';
export { sortKeys } from './sort';
export { lookUpKeys, moveSlots } from './table';
