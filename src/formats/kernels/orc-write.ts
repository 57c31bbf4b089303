import { kernelModule } from './load.ts';

/** The functions that take `out` give the address after what they wrote there. */
interface OrcWriteKernel {
  encodeIntegers(out: number, words: number, count: number, isSigned: boolean): number;
  encodeRepeat(out: number, value: number, count: number): number;
  encodeByteRuns(out: number, bytes: number, count: number): number;
  encodeDecimals(out: number, values: number, width: number, count: number): number;
  packFlags(flags: number, byteCount: number): void;
  expandBits(flags: number, bitmap: number, length: number): void;
  markTag(bitmap: number, tags: number, validity: number, length: number, tag: number): void;
  widenIntegers(words: number, values: number, width: number, count: number): void;
  offsetsToLengths(words: number, offsets: number, count: number): void;
  splitTimestamps(seconds: number, nanos: number, values: number, count: number): number;
  timestampsToMillis(words: number, values: number, count: number): void;
  sumWords(words: number, count: number, isWide: boolean, sums: number): void;
  sumFloats(values: number, width: number, count: number): number;
  countFlags(flags: number, count: number): number;
  sortEntries(
    sortedOffsets: number,
    sortedData: number,
    ranks: number,
    order: number,
    offsets: number,
    data: number,
    count: number,
  ): void;
  rankCodes(words: number, codes: number, count: number, ranks: number, sortedOffsets: number): bigint;
  padChars(
    paddedOffsets: number,
    paddedData: number,
    offsets: number,
    data: number,
    count: number,
    characters: number,
  ): number;
  hashInteger(value: bigint): bigint;
  hashDouble(value: number): bigint;
  hashBytes(bytes: number, length: number): bigint;
  bloomBit(hash: bigint, round: number, bitCount: number): number;
  addBloomIntegers(bitset: number, bitCount: number, rounds: number, words: number, count: number): void;
  addBloomFloats(bitset: number, bitCount: number, rounds: number, values: number, width: number, count: number): void;
  addBloomBytes(bitset: number, bitCount: number, rounds: number, offsets: number, data: number, count: number): void;
  addBloomEntries(
    bitset: number,
    bitCount: number,
    rounds: number,
    offsets: number,
    data: number,
    codes: number,
    count: number,
  ): void;
}

export const orcWriteKernel: () => OrcWriteKernel = kernelModule<OrcWriteKernel>('orc-write');
