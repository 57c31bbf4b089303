import type { Arena } from '../../batch/arena.ts';
import { concatBytes } from '../../batch/concat.ts';
import { parquetWriteKernels } from '../../kernels/parquet-write.ts';
import { heapBytes, type Scratch } from '../../kernels/scratch.ts';
import { encodeCompact } from '../../thrift/compact.ts';
import type { Extent } from '../extent.ts';
import { BLOOM_BLOCK_BYTES, BloomFilterHeader } from '../metadata.ts';

/** Readers refuse a larger one. */
const MOST_BYTES = 128 << 20;
const BITS_PER_VALUE = 8;

/** A power of two, which some readers demand. */
function filterBytes(values: number, falsePositiveRate: number): number {
  const bits = (-BITS_PER_VALUE * values) / Math.log(1 - falsePositiveRate ** (1 / BITS_PER_VALUE));
  return Math.min(2 ** Math.ceil(Math.log2(Math.max(bits / 8, BLOOM_BLOCK_BYTES))), MOST_BYTES);
}

/** Keeps a chunk's hashes until their number, and so the filter's size, is known. */
export class BloomFilterBuilder {
  readonly #physicalBytes: number;
  readonly #scratch: Scratch;
  readonly #runs: { readonly hashes: number; readonly count: number }[] = [];

  constructor(physicalBytes: number, scratch: Scratch) {
    this.#physicalBytes = physicalBytes;
    this.#scratch = scratch;
  }

  add(plainValues: Extent, count: number): void {
    const hashes = this.#scratch.allocate(8 * count);
    parquetWriteKernels().hashValues(plainValues.at, count, this.#physicalBytes, hashes);
    this.#runs.push({ hashes, count });
  }

  /** The filter with its header. */
  finish(falsePositiveRate: number, arena: Arena): Uint8Array {
    const byteLength = filterBytes(
      this.#runs.reduce((sum, run) => sum + run.count, 0),
      falsePositiveRate,
    );
    const blocks = this.#scratch.zeroed(byteLength);
    for (const { hashes, count } of this.#runs)
      parquetWriteKernels().addHashes(hashes, count, blocks, byteLength / BLOOM_BLOCK_BYTES);
    const header = { byteLength, algorithm: { splitBlock: {} }, hash: { xxHash: {} }, compression: { none: {} } };
    return concatBytes([encodeCompact(BloomFilterHeader, header), heapBytes(blocks, byteLength)], arena);
  }
}
