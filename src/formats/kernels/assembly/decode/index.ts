// What the readers of several formats share.

export { foldCrc32 } from './crc32';
export { readHalfFloats } from './half-floats';
export { readInt96, readTimestamps } from './timestamps';
