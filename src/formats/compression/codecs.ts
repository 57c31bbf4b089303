import { corrupt, messageOf, SkepError } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type { BlockCodec, CodecName } from './codec.ts';
import { snappyCodec } from './snappy.ts';

// Each library loads on first use, since start-up time counts.
const LOADERS: Record<CodecName, () => Promise<BlockCodec>> = {
  snappy: async () => snappyCodec,
  lz4: async () => (await import('./lz4.ts')).lz4Codec,
  'lz4-frame': async () => (await import('./lz4.ts')).lz4FrameCodec,
  deflate: async () => (await import('./zlib.ts')).deflateCodec,
  zlib: async () => (await import('./zlib.ts')).zlibCodec,
  gzip: async () => (await import('./zlib.ts')).gzipCodec,
  brotli: async () => (await import('./zlib.ts')).brotliCodec,
  zstd: async () => (await import('./zstd.ts')).zstdCodec,
  lzo: async () => (await import('./lzo.ts')).lzoCodec,
  bzip2: async () => (await import('./bzip2.ts')).bzip2Codec,
};

const loaded = new Map<CodecName, Promise<BlockCodec>>();

function withChecks(name: CodecName, codec: BlockCodec): BlockCodec {
  return {
    ...codec,
    decompress(input, mostBytes) {
      checkLimit('blockBytes', mostBytes);
      try {
        return codec.decompress(input, mostBytes);
      } catch (error) {
        throw error instanceof SkepError ? error : corrupt(`a ${name} block is damaged: ${messageOf(error)}`);
      }
    },
  };
}

export function loadCodec(name: CodecName): Promise<BlockCodec> {
  const codec = loaded.get(name) ?? LOADERS[name]().then((bare) => withChecks(name, bare));
  loaded.set(name, codec);
  return codec;
}
