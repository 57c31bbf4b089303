import { corrupt, SkepError } from '../errors.ts';
import { kernelModule } from '../kernels/load.ts';
import { heapBytes, withScratch } from '../kernels/scratch.ts';
import { type BlockCodec, checkInflatedSize } from './codec.ts';

const TOO_LONG = -2;
/** Each further byte of a match's length adds 255. */
const MOST_EXPANSION = 255;

const kernels = kernelModule<{
  decompressLzo(from: number, byteLength: number, out: number, capacity: number): number;
}>('compression');

/** Raw LZO1X blocks. */
export const lzoCodec: BlockCodec = {
  compress() {
    throw new SkepError('UNSUPPORTED', 'LZO can be read but not written');
  },
  decompress: (input, mostBytes) =>
    withScratch((scratch) => {
      const capacity = Math.min(mostBytes, MOST_EXPANSION * input.length);
      const out = scratch.allocate(capacity);
      const length = kernels().decompressLzo(scratch.copyIn(input), input.length, out, capacity);
      if (length === TOO_LONG) checkInflatedSize(capacity + 1, mostBytes);
      if (length < 0) throw corrupt('an LZO block is damaged');
      return Buffer.from(heapBytes(out, length));
    }),
};
