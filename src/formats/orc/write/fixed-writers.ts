// The writers of booleans, numbers and times.

import { Arena } from '../../batch/arena.ts';
import { allocateValues, byteWidth, fixedColumn, isWide } from '../../batch/column.ts';
import type { DataType, DecimalType } from '../../batch/types.ts';
import { type Bounds, fixedBounds } from '../../encode/bounds.ts';
import { gatherFixed } from '../../encode/dense.ts';
import { SkepError } from '../../errors.ts';
import { heap } from '../../kernels/heap.ts';
import { orcWriteKernel } from '../../kernels/orc-write.ts';
import { copyOut, type Scratch } from '../../kernels/scratch.ts';
import { formatValues } from '../../values/format.ts';
import { EncodingKind, StreamKind } from '../constants.ts';
import type { BloomBuilder } from './bloom-builder.ts';
import { decimalStatistics, doubleStatistics, integerStatistics, timestampStatistics } from './statistics.ts';
import { ByteStream, FlagStream, RunStream, type StreamRoom } from './streams.ts';
import type { ValueWriter } from './value-writer.ts';

/** A varint holds seven bits in each byte. */
const MOST_VARINT_GROWTH = 1.25;

function exactSum(values: number, count: number, wide: boolean, scratch: Scratch): bigint {
  const sums = scratch.allocate(32);
  orcWriteKernel().sumWords(values, wide ? 2 * count : count, wide, sums);
  const lane = (index: number): bigint => heap.i64[sums / 8 + index] + (heap.i64[sums / 8 + 2 + index] << 32n);
  return lane(0) + (wide ? lane(1) << 64n : lane(1));
}

function widened(values: number, width: number, count: number, scratch: Scratch): number {
  if (width === 8) return values;
  const words = scratch.allocate(8 * count);
  orcWriteKernel().widenIntegers(words, values, width, count);
  return words;
}

export function booleanWriter(room: StreamRoom): ValueWriter {
  const data = new FlagStream(StreamKind.DATA, room);
  return {
    encoding: { kind: EncodingKind.DIRECT },
    streams: [data],
    write({ spans, validity }, scratch) {
      const flags = gatherFixed(spans, validity, scratch);
      data.writeFlags(flags, validity.count, scratch);
      return { bucket: { count: [orcWriteKernel().countFlags(flags, validity.count)] } };
    },
  };
}

/** For the four integer types, and dates. */
export function integerWriter(type: DataType, room: StreamRoom): ValueWriter {
  const data = new RunStream(StreamKind.DATA, room);
  const width = byteWidth(type);
  return {
    encoding: { kind: width === 1 ? EncodingKind.DIRECT : EncodingKind.DIRECT_V2 },
    streams: [data],
    write({ spans, validity }, scratch, bloom) {
      const { count } = validity;
      const values = gatherFixed(spans, validity, scratch);
      const words = widened(values, width, count, scratch);
      if (width === 1) data.writeByteRuns(values, count);
      else data.writeIntegers(words, count, true);
      bloom?.addIntegers(words, count);
      const bounds = fixedBounds(type, values, count) as Bounds<number> | undefined;
      if (type.kind === 'date') return { date: { minimum: bounds?.min, maximum: bounds?.max } };
      return { integer: integerStatistics(bounds, exactSum(words, count, false, scratch)) };
    },
  };
}

export function floatWriter(type: DataType, room: StreamRoom): ValueWriter {
  const data = new ByteStream(StreamKind.DATA, room);
  const width = byteWidth(type);
  return {
    encoding: { kind: EncodingKind.DIRECT },
    streams: [data],
    write({ spans, validity }, scratch, bloom) {
      const { count } = validity;
      const values = gatherFixed(spans, validity, scratch);
      data.writeBytes(values, width * count);
      bloom?.addFloats(values, width, count);
      const bounds = fixedBounds(type, values, count) as Bounds<number> | undefined;
      return { double: doubleStatistics(bounds, orcWriteKernel().sumFloats(values, width, count)) };
    },
  };
}

/** A filter holds the text of each decimal. */
function addDecimals(bloom: BloomBuilder, type: DataType, values: number, count: number, scratch: Scratch): void {
  const arena = new Arena();
  const column = fixedColumn(type, copyOut(values, allocateValues(type, count, arena)));
  const { offsets, data } = formatValues(column, arena, { shortDecimals: true });
  bloom.addBytes({ offsets: scratch.copyIn(offsets), data: scratch.copyIn(data), count });
  arena.release();
}

export function decimalWriter(type: DecimalType, room: StreamRoom): ValueWriter {
  const data = new ByteStream(StreamKind.DATA, room);
  const scales = new RunStream(StreamKind.SECONDARY, room);
  const width = byteWidth(type);
  return {
    encoding: { kind: EncodingKind.DIRECT_V2 },
    streams: [data, scales],
    write({ spans, validity }, scratch, bloom) {
      const { count } = validity;
      const values = gatherFixed(spans, validity, scratch);
      data.write(MOST_VARINT_GROWTH * width * count, (out) =>
        orcWriteKernel().encodeDecimals(out, values, width, count),
      );
      scales.writeRepeat(type.scale, count);
      if (bloom) addDecimals(bloom, type, values, count, scratch);
      const bounds = fixedBounds(type, values, count) as Bounds<bigint> | undefined;
      return { decimal: decimalStatistics(bounds, exactSum(values, count, isWide(type), scratch), type.scale) };
    },
  };
}

function unstorableTime(value: number): SkepError {
  const fraction = String(heap.i32[value / 4])
    .padStart(9, '0')
    .replace(/0+$/, '');
  return new SkepError(
    'INVALID_VALUE',
    `ORC cannot store 1969-12-31 23:59:59.${fraction}: readers take a time in the last 999 ms before 1970 for a second later`,
  );
}

/** For timestamps and instants, which are stored alike because the file's time zone is UTC. */
export function timestampWriter(type: DataType, room: StreamRoom): ValueWriter {
  const secondsStream = new RunStream(StreamKind.DATA, room);
  const nanosStream = new RunStream(StreamKind.SECONDARY, room);
  return {
    encoding: { kind: EncodingKind.DIRECT_V2 },
    streams: [secondsStream, nanosStream],
    write({ spans, validity }, scratch, bloom) {
      const { count } = validity;
      const values = gatherFixed(spans, validity, scratch);
      const seconds = scratch.allocate(8 * count);
      const nanos = scratch.allocate(8 * count);
      const refused = orcWriteKernel().splitTimestamps(seconds, nanos, values, count);
      if (refused >= 0) throw unstorableTime(values + byteWidth(type) * refused);
      secondsStream.writeIntegers(seconds, count, true);
      nanosStream.writeIntegers(nanos, count, false);
      if (bloom) {
        const millis = scratch.allocate(8 * count);
        orcWriteKernel().timestampsToMillis(millis, values, count);
        bloom.addIntegers(millis, count);
      }
      return { timestamp: timestampStatistics(fixedBounds(type, values, count) as Bounds<bigint> | undefined) };
    },
  };
}
