export { decompressLzo } from './lzo';
