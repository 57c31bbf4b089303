// What the readers of columnar formats share.

export { readHalfFloats } from './half-floats';
export { readInt96, readTimestamps } from './timestamps';
