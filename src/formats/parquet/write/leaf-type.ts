// How each of skep's types is stored.

import { BIGINT, type DataType, type DecimalType, INT, isText, MAX_SHORT_PRECISION } from '../../batch/types.ts';
import { UNIT_SCALES } from '../../time/ticks.ts';
import type { PhysicalType, SchemaElement } from '../metadata.ts';
import type { TimestampStorage } from '../options.ts';
import type { Stored } from '../plain-value.ts';

const UNIT_NAMES = { ms: 'millis', us: 'micros', ns: 'nanos' } as const;
const MAX_INT32_PRECISION = 9;

export interface LeafType extends Stored {
  readonly annotation: Partial<SchemaElement>;
  /** The type in which values are compared and looked up. Only INT96 and big-endian values are stored otherwise. */
  readonly working: DataType;
  /** The decimal places of timestamps that are counted in one 64-bit integer. */
  readonly tickScale?: number;
}

function stored(
  physical: PhysicalType,
  physicalBytes: number,
  working: DataType,
  annotation: LeafType['annotation'] = {},
): LeafType {
  return { physical, physicalBytes, working, annotation };
}

function narrowInteger(bitWidth: 8 | 16): LeafType {
  return stored('INT32', 4, INT, {
    convertedType: `INT_${bitWidth}`,
    logicalType: { integer: { bitWidth, isSigned: true } },
  });
}

/** Hive reads decimals only as byte arrays. */
function decimal(type: DecimalType, isInTable: boolean): LeafType {
  const { precision, scale } = type;
  const annotation = {
    convertedType: 'DECIMAL',
    precision,
    scale,
    logicalType: { decimal: { precision, scale } },
  } as const;
  if (!isInTable && precision <= MAX_INT32_PRECISION) return stored('INT32', 4, INT, annotation);
  if (!isInTable && precision <= MAX_SHORT_PRECISION) return stored('INT64', 8, BIGINT, annotation);
  const typeLength = Math.ceil((precision * Math.log2(10) + 1) / 8);
  return stored('FIXED_LEN_BYTE_ARRAY', typeLength, type, { ...annotation, typeLength });
}

function timestamp(type: DataType, unit: TimestampStorage): LeafType {
  if (unit === 'int96') return stored('INT96', 12, type);
  const convertedType = ({ ms: 'TIMESTAMP_MILLIS', us: 'TIMESTAMP_MICROS', ns: undefined } as const)[unit];
  const logicalType = { timestamp: { isAdjustedToUtc: type.kind === 'instant', unit: { [UNIT_NAMES[unit]]: {} } } };
  return { ...stored('INT64', 8, BIGINT, { convertedType, logicalType }), tickScale: UNIT_SCALES[unit] };
}

/** For a type that is not nested. `timestamps` is asked only about a column of them. */
export function leafTypeOf(type: DataType, isInTable: boolean, timestamps: () => TimestampStorage): LeafType {
  switch (type.kind) {
    case 'void':
      return stored('INT32', 4, INT, { logicalType: { alwaysNull: {} } });
    case 'boolean':
      return stored('BOOLEAN', 0, type);
    case 'tinyint':
      return narrowInteger(8);
    case 'smallint':
      return narrowInteger(16);
    case 'int':
      return stored('INT32', 4, type);
    case 'date':
      return stored('INT32', 4, type, { convertedType: 'DATE', logicalType: { date: {} } });
    case 'bigint':
      return stored('INT64', 8, type);
    case 'float':
      return stored('FLOAT', 4, type);
    case 'double':
      return stored('DOUBLE', 8, type);
    case 'decimal':
      return decimal(type, isInTable);
    case 'timestamp':
    case 'instant':
      return timestamp(type, timestamps());
    default:
      return stored('BYTE_ARRAY', 0, type, isText(type) ? { convertedType: 'UTF8', logicalType: { string: {} } } : {});
  }
}
