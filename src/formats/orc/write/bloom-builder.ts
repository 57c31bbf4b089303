import type { DenseBytes } from '../../encode/dense.ts';
import { orcWriteKernel } from '../../kernels/orc-write.ts';
import { heapBytes, type Scratch } from '../../kernels/scratch.ts';
import type { BloomFilter } from '../metadata.ts';

const WORD_BITS = 64;
/** The hashes reach no further. */
const MOST_BITS = 2 ** 30;

/** The bloom filter of one row group. */
export class BloomBuilder {
  readonly #bitset: number;
  readonly #bitCount: number;
  readonly #rounds: number;

  constructor(valueCount: number, falsePositiveRate: number, scratch: Scratch) {
    const bitsPerValue = -Math.log(falsePositiveRate) / Math.LN2 ** 2;
    this.#bitCount = Math.min((Math.floor((valueCount * bitsPerValue) / WORD_BITS) + 1) * WORD_BITS, MOST_BITS);
    this.#rounds = Math.max(1, Math.round(bitsPerValue * Math.LN2));
    this.#bitset = scratch.zeroed(this.#bitCount / 8);
  }

  addIntegers(words: number, count: number): void {
    orcWriteKernel().addBloomIntegers(this.#bitset, this.#bitCount, this.#rounds, words, count);
  }

  addFloats(values: number, width: number, count: number): void {
    orcWriteKernel().addBloomFloats(this.#bitset, this.#bitCount, this.#rounds, values, width, count);
  }

  addBytes({ offsets, data, count }: Omit<DenseBytes, 'byteLength'>): void {
    orcWriteKernel().addBloomBytes(this.#bitset, this.#bitCount, this.#rounds, offsets, data, count);
  }

  /** Adds the entry that each 64-bit code names. */
  addEntries({ offsets, data }: DenseBytes, codes: number, count: number): void {
    orcWriteKernel().addBloomEntries(this.#bitset, this.#bitCount, this.#rounds, offsets, data, codes, count);
  }

  finish(): BloomFilter {
    return { numHashFunctions: this.#rounds, utf8Bitset: heapBytes(this.#bitset, this.#bitCount / 8).slice() };
  }
}
