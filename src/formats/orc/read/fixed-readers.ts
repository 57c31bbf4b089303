// Columns whose values have one width.

import { allocateValues, asBytes, byteWidth, type FixedValues, isWide } from '../../batch/column.ts';
import { formatType } from '../../batch/type-text.ts';
import type { DataType, DecimalType } from '../../batch/types.ts';
import { orcKernels } from '../../kernels/orc-read.ts';
import { copyOut } from '../../kernels/scratch.ts';
import { daysToProleptic, timestampsToProleptic } from '../../time/calendar.ts';
import { timeZone } from '../../time/zone.ts';
import { StreamKind, TIMESTAMP_EPOCH_SECONDS } from '../constants.ts';
import { MOST_TRUSTED_BYTES } from './byte-stream.ts';
import { keep, keptCount, type Rows, spread } from './rows.ts';
import { RunReader } from './run-reader.ts';
import type { ColumnStreams } from './span.ts';

const { DATA, SECONDARY } = StreamKind;

type ValuesReader = (rows: Rows) => FixedValues;

function copyValues(type: DataType, dense: number, rows: Rows): FixedValues {
  const width = byteWidth(type);
  return copyOut(keep(spread(dense, width, rows), width, rows), allocateValues(type, keptCount(rows), rows.arena));
}

function plainReader(type: DataType, data: RunReader): ValuesReader {
  return (rows) => copyValues(type, data.read(rows.validCount, rows.scratch), rows);
}

function booleanReader(type: DataType, streams: ColumnStreams): ValuesReader {
  const data = streams.booleans(DATA);
  return (rows) => {
    const bits = data.read(rows.validCount, rows.scratch);
    const bytes = rows.scratch.allocate(rows.validCount);
    orcKernels().bitsToBytes(bits, rows.validCount, bytes);
    return copyValues(type, bytes, rows);
  };
}

function smallintReader(type: DataType, streams: ColumnStreams): ValuesReader {
  const data = streams.integers(DATA, 4, 'signed');
  return (rows) => {
    const values = data.read(rows.validCount, rows.scratch);
    orcKernels().narrowToShorts(values, rows.validCount);
    return copyValues(type, values, rows);
  };
}

function floatingReader(type: DataType, streams: ColumnStreams): ValuesReader {
  const data = streams.raw(DATA);
  return (rows) => {
    const byteLength = rows.validCount * byteWidth(type);
    if (rows.validity || rows.kept || byteLength > MOST_TRUSTED_BYTES)
      return copyValues(type, data.take(byteLength), rows);
    const values = allocateValues(type, rows.count, rows.arena);
    data.copyTo(asBytes(values));
    return values;
  };
}

function dateReader(type: DataType, streams: ColumnStreams): ValuesReader {
  const read = plainReader(type, streams.integers(DATA, 4, 'signed'));
  return (rows) => {
    const days = read(rows) as Int32Array;
    if (streams.stripe.layout.hybridCalendar) daysToProleptic(days);
    return days;
  };
}

function decimalReader(type: DecimalType, streams: ColumnStreams): ValuesReader {
  const { decodeDecimals, fitPrecision, rescaleDecimals } = orcKernels();
  const width = byteWidth(type);
  // Such runs are of version 2, though the stripe footer calls them DIRECT.
  const asRuns = streams.stripe.layout.shortDecimalRuns && !isWide(type);
  const data = asRuns
    ? streams.integers(DATA, 8, 'signed', 2)
    : new RunReader(
        streams.raw(DATA),
        (from, end, wanted, out) => decodeDecimals(from, end, wanted, out, width),
        width,
        0,
      );
  const scales = asRuns ? undefined : streams.integers(SECONDARY, 4, 'signed');
  return (rows) => {
    const { validCount, scratch } = rows;
    const values = data.read(validCount, scratch);
    const fits = scales
      ? rescaleDecimals(values, scales.read(validCount, scratch), validCount, width, type.precision, type.scale)
      : fitPrecision(values, validCount, type.precision);
    if (!fits) throw data.stream.damaged(`holds a value that does not fit ${formatType(type)}`);
    return copyValues(type, values, rows);
  };
}

function timestampReader(type: DataType, streams: ColumnStreams): ValuesReader {
  const { stripe } = streams;
  const seconds = streams.integers(DATA, 8, 'signed');
  const fractions = streams.integers(SECONDARY, 8, 'unsigned');
  const zone = type.kind === 'instant' ? timeZone('UTC', 'tzdb') : stripe.timeZone;
  const epoch =
    TIMESTAMP_EPOCH_SECONDS - zone.offsetAt(TIMESTAMP_EPOCH_SECONDS - zone.offsetAt(TIMESTAMP_EPOCH_SECONDS));
  return (rows) => {
    const { validCount, scratch } = rows;
    const stored = [seconds.read(validCount, scratch), fractions.read(validCount, scratch)] as const;
    const joined = scratch.allocate(16 * validCount);
    if (!orcKernels().joinTimestamps(...stored, validCount, epoch, joined)) {
      throw fractions.stream.damaged('holds a timestamp whose fraction is a second or more');
    }
    const values = copyValues(type, joined, rows) as BigInt64Array;
    zone.toWallClock(values);
    if (stripe.layout.hybridCalendar) timestampsToProleptic(values);
    return values;
  };
}

export function fixedReader(type: DataType, streams: ColumnStreams): ValuesReader {
  switch (type.kind) {
    case 'boolean':
      return booleanReader(type, streams);
    case 'tinyint':
      return plainReader(type, streams.bytes(DATA));
    case 'smallint':
      return smallintReader(type, streams);
    case 'float':
    case 'double':
      return floatingReader(type, streams);
    case 'date':
      return dateReader(type, streams);
    case 'decimal':
      return decimalReader(type, streams);
    case 'timestamp':
    case 'instant':
      return timestampReader(type, streams);
    default:
      return plainReader(type, streams.integers(DATA, type.kind === 'int' ? 4 : 8, 'signed'));
  }
}
