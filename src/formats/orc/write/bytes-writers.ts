// The writers of text and binary.

import type { Scalar } from '../../batch/scalar.ts';
import { BIGINT, type DataType } from '../../batch/types.ts';
import { bytesBounds, fixedBounds } from '../../encode/bounds.ts';
import { type DenseBytes, gatherBytes } from '../../encode/dense.ts';
import { DictionaryBuilder } from '../../encode/dictionary.ts';
import { heap } from '../../kernels/heap.ts';
import { orcWriteKernel } from '../../kernels/orc-write.ts';
import { heapBytes, type Scratch, withScratch } from '../../kernels/scratch.ts';
import { checkLimit } from '../../limits.ts';
import { EncodingKind, StreamKind } from '../constants.ts';
import { stringStatistics } from './statistics.ts';
import { ByteStream, RunStream, type StreamRoom } from './streams.ts';
import { lengthsOf, type RowGroup, type ValueWriter } from './value-writer.ts';

/** After this many values, their share of distinct ones is taken to hold for the rest of the stripe. */
const TRIAL_VALUES = 8192;

interface SortedDictionary {
  readonly entries: DenseBytes;
  /** The address of each value's code in the order first seen, for the whole stripe. */
  readonly codes: number;
  /** The address of each such code's place among the sorted entries. */
  readonly ranks: number;
}

/** Hive pads the literals that it compares with a CHAR column's statistics, so the values are stored padded. */
function asStored(type: DataType, values: DenseBytes, scratch: Scratch): DenseBytes {
  if (type.kind !== 'char') return values;
  const { count } = values;
  const mostBytes = values.byteLength + count * type.length;
  checkLimit('columnBytes', mostBytes);
  const offsets = scratch.allocate(4 * (count + 1));
  const data = scratch.allocate(mostBytes);
  const byteLength = orcWriteKernel().padChars(offsets, data, values.offsets, values.data, count, type.length);
  return { offsets, data, count, byteLength };
}

function writeStrings(values: DenseBytes, data: ByteStream, lengths: RunStream, scratch: Scratch): void {
  data.writeBytes(values.data, values.byteLength);
  lengths.writeIntegers(lengthsOf(values.offsets, values.count, scratch), values.count, false);
}

export function directBytesWriter(type: DataType, room: StreamRoom): ValueWriter {
  const data = new ByteStream(StreamKind.DATA, room);
  const lengths = new RunStream(StreamKind.LENGTH, room);
  return {
    encoding: { kind: EncodingKind.DIRECT_V2 },
    streams: [data, lengths],
    write({ spans, validity }, scratch, bloom) {
      const values = asStored(type, gatherBytes(spans, validity, scratch), scratch);
      writeStrings(values, data, lengths, scratch);
      bloom?.addBytes(values);
      const sum = BigInt(values.byteLength);
      return type.kind === 'binary' ? { binary: { sum } } : { string: stringStatistics(bytesBounds(values), sum) };
    },
  };
}

function sortEntries({ offsets, data, count, byteLength }: DenseBytes, ranks: number, scratch: Scratch): DenseBytes {
  const sorted = { offsets: scratch.allocate(4 * (count + 1)), data: scratch.allocate(byteLength), count, byteLength };
  const order = scratch.allocate(4 * count);
  orcWriteKernel().sortEntries(sorted.offsets, sorted.data, ranks, order, offsets, data, count);
  return sorted;
}

/** Gives nothing as soon as more than `threshold` of the values turn out distinct. */
function buildDictionary(
  type: DataType,
  groups: readonly RowGroup[],
  threshold: number,
  kept: Scratch,
): SortedDictionary | undefined {
  const total = groups.reduce((sum, group) => sum + group.validity.count, 0);
  if (total === 0 || threshold === 0) return undefined;
  const codes = kept.allocate(4 * total);
  return withScratch((scratch) => {
    const builder = new DictionaryBuilder(scratch);
    let seen = 0;
    for (const { spans, validity } of groups) {
      builder.add(spans, codes + 4 * seen);
      seen += validity.count;
      if (seen >= Math.min(TRIAL_VALUES, total) && builder.entries.count > threshold * seen) return undefined;
    }
    const ranks = kept.allocate(4 * builder.entries.count);
    return { entries: sortEntries(asStored(type, builder.entries, scratch), ranks, kept), codes, ranks };
  });
}

function entryAt({ offsets, data }: DenseBytes, rank: Scalar): Uint8Array {
  const [start, end] = heap.i32.subarray(offsets / 4 + Number(rank));
  return heapBytes(data + start, end - start).slice();
}

function dictionaryWriter({ entries, codes, ranks }: SortedDictionary, room: StreamRoom): ValueWriter {
  const data = new RunStream(StreamKind.DATA, room);
  const entryData = new ByteStream(StreamKind.DICTIONARY_DATA, room);
  const entryLengths = new RunStream(StreamKind.LENGTH, room);
  writeStrings(entries, entryData, entryLengths, room.scratch);
  let nextCodes = codes;
  return {
    encoding: { kind: EncodingKind.DICTIONARY_V2, dictionarySize: entries.count },
    streams: [data],
    dictionaryStreams: [entryLengths, entryData],
    write({ validity: { count } }, scratch, bloom) {
      const words = scratch.allocate(8 * count);
      const sum = orcWriteKernel().rankCodes(words, nextCodes, count, ranks, entries.offsets);
      nextCodes += 4 * count;
      data.writeIntegers(words, count, false);
      bloom?.addEntries(entries, words, count);
      const range = fixedBounds(BIGINT, words, count);
      const bounds = range && { min: entryAt(entries, range.min), max: entryAt(entries, range.max) };
      return { string: stringStatistics(bounds, sum) };
    },
  };
}

/** Chooses between a dictionary and direct strings from the stripe's values. */
export function textWriter(
  type: DataType,
  groups: readonly RowGroup[],
  threshold: number,
  room: StreamRoom,
): ValueWriter {
  const dictionary = buildDictionary(type, groups, threshold, room.scratch);
  return dictionary ? dictionaryWriter(dictionary, room) : directBytesWriter(type, room);
}
