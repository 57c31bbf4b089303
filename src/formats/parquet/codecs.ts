import type { CodecName } from '../compression/codec.ts';
import type { Codec } from './metadata.ts';

/** skep's block codec behind each of Parquet's. LZ4 and LZO pages also have Hadoop's framing. */
export const BLOCK_CODECS: Partial<Record<Codec, CodecName>> = {
  SNAPPY: 'snappy',
  GZIP: 'gzip',
  ZSTD: 'zstd',
  BROTLI: 'brotli',
  LZ4_RAW: 'lz4',
  LZ4: 'lz4',
  LZO: 'lzo',
};
