import zlib from 'node:zlib';
import type { BlockCodec } from './codec.ts';

type Transform = (input: Uint8Array, options: zlib.ZlibOptions) => Buffer;

const MOST_CHUNK_BYTES = 4 << 20;
/** Brotli's own default, 11, is a hundred times slower for a few percent. */
const BROTLI_LEVEL = 4;

/** Output that fits one chunk is not copied a second time. */
function chunkSize(expectedBytes: number): number {
  return Math.min(expectedBytes + zlib.constants.Z_MIN_CHUNK, MOST_CHUNK_BYTES);
}

function decompressor(inflate: Transform): BlockCodec['decompress'] {
  return (input, mostBytes) =>
    inflate(input, {
      maxOutputLength: Math.max(mostBytes, 1),
      chunkSize: chunkSize(Math.min(mostBytes, 64 * input.length)),
    });
}

function codecOf(deflate: Transform, inflate: Transform): BlockCodec {
  return {
    compress: (input, level) => deflate(input, { level, chunkSize: chunkSize(input.length) }),
    decompress: decompressor(inflate),
  };
}

export const deflateCodec: BlockCodec = codecOf(zlib.deflateRawSync, zlib.inflateRawSync);
export const zlibCodec: BlockCodec = codecOf(zlib.deflateSync, zlib.inflateSync);
export const gzipCodec: BlockCodec = codecOf(zlib.gzipSync, zlib.gunzipSync);
export const brotliCodec: BlockCodec = {
  compress: (input, level = BROTLI_LEVEL) =>
    zlib.brotliCompressSync(input, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: level } }),
  decompress: decompressor(zlib.brotliDecompressSync),
};
