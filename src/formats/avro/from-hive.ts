// The Avro schema for a set of Hive columns, as Hive itself would declare it.

import { type Column, childrenOf, type FixedColumn } from '../batch/column.ts';
import { formatType } from '../batch/type-text.ts';
import { type DataType, isText, type Schema } from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import { type TimestampUnit, tickScale } from '../time/ticks.ts';
import { UNIT_NAMES } from './schema.ts';

const PLAIN_NAMES: Partial<Record<DataType['kind'], string>> = {
  tinyint: 'int',
  smallint: 'int',
  bigint: 'long',
  binary: 'bytes',
};

/** What Java's Avro, and so Hive, takes as a field's name. */
const FIELD_NAME = /^[\p{L}_][\p{L}\p{Nd}_]*$/u;

function checkedName(name: string): string {
  if (FIELD_NAME.test(name)) return name;
  throw new SkepError(
    'UNSUPPORTED',
    `Avro's names have only letters, digits and _, and start with no digit: '${name}'`,
  );
}

/** `samples` are the first rows, from which a timestamp's unit is chosen if none is given. */
export function avroSchemaOf(schema: Schema, samples: readonly Column[], unit: TimestampUnit | undefined): string {
  let records = 0;
  const childSamples = (columns: readonly Column[], index: number): Column[] =>
    columns.map((column) => childrenOf(column)[index]);

  function nullable(type: DataType, columns: readonly Column[]): unknown {
    if (type.kind === 'void') return 'null';
    if (type.kind !== 'union') return ['null', required(type, columns)];
    return ['null', ...type.variants.map((variant, tag) => required(variant, childSamples(columns, tag)))];
  }

  function required(type: DataType, columns: readonly Column[]): unknown {
    switch (type.kind) {
      case 'decimal':
        return { type: 'bytes', logicalType: 'decimal', precision: type.precision, scale: type.scale };
      case 'char':
      case 'varchar':
        return { type: 'string', logicalType: type.kind, maxLength: type.length };
      case 'date':
        return { type: 'int', logicalType: 'date' };
      case 'timestamp':
      case 'instant':
        return {
          type: 'long',
          logicalType: `timestamp-${UNIT_NAMES[tickScale(unit, columns as FixedColumn[], 'ms') / 3 - 1]}`,
        };
      case 'array':
        return { type: 'array', items: nullable(type.element, childSamples(columns, 0)) };
      case 'map':
        if (!isText(type.key))
          throw new SkepError('UNSUPPORTED', `Avro's map keys are text, so it cannot hold ${formatType(type)}`);
        return { type: 'map', values: nullable(type.value, childSamples(childSamples(columns, 0), 1)) };
      case 'struct': {
        const fields = type.fields.map((field, index) => ({
          name: checkedName(field.name),
          type: nullable(field.type, childSamples(columns, index)),
          default: null,
        }));
        return { type: 'record', name: `record_${records++}`, fields };
      }
      default:
        return PLAIN_NAMES[type.kind] ?? type.kind;
    }
  }

  return JSON.stringify(required({ kind: 'struct', fields: schema.fields }, samples));
}
