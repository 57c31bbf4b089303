import { corrupt, SkepError } from '../errors.ts';
import { compressionKernels, stage } from '../kernels/compression.ts';
import { type BlockCodec, checkInflatedSize } from './codec.ts';

const TOO_LONG = -2;
/** Each further byte of a match's length adds 255. */
const MOST_EXPANSION = 255;

/** Raw LZO1X blocks. */
export const lzoCodec: BlockCodec = {
  compress() {
    throw new SkepError('UNSUPPORTED', 'LZO can be read but not written');
  },
  decompress(input, mostBytes) {
    const capacity = Math.min(mostBytes, MOST_EXPANSION * input.length);
    const { source, target, bytes } = stage(input, capacity);
    const length = compressionKernels().decompressLzo(source, input.length, target, capacity);
    if (length === TOO_LONG) checkInflatedSize(capacity + 1, mostBytes);
    if (length < 0) throw corrupt('an LZO block is damaged');
    return bytes.subarray(target, target + length);
  },
};
