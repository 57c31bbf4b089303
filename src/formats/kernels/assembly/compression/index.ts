export { decompressLzo } from './lzo';
export { decodeSnappy } from './snappy-decode';
export { encodeSnappy } from './snappy-encode';
