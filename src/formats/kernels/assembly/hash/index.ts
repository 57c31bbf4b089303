export { appendBytes, appendFixed, packKeys, placeKeys, reserveBytes } from './encode';
export { sortKeys } from './sort';
export { lookUpKeys, moveSlots } from './table';
