import type { Arena } from '../batch/arena.ts';
import type { BytesColumn, Column, FixedColumn } from '../batch/column.ts';
import { plainBytes } from '../batch/take.ts';
import { STRING } from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import { withScratch } from '../kernels/scratch.ts';
import { prepareKind, textKernels } from '../kernels/text.ts';
import { copyColumnOut } from './spans.ts';

/** The longest text is that of an instant in a year of twelve digits. */
const MOST_TEXT_BYTES = 48;

export interface ValueFormat {
  /** Decimals lose their trailing zeros, rather than showing their full scale. */
  readonly shortDecimals?: boolean;
}

function formatFixed(column: FixedColumn, arena: Arena, { shortDecimals = false }: ValueFormat): BytesColumn {
  const { type, length } = column;
  return withScratch((scratch) => {
    const values = scratch.copyIn(column.values);
    const validity = scratch.copyIn(column.validity);
    const offsets = scratch.allocate((length + 1) * 4);
    const data = scratch.allocate(length * MOST_TEXT_BYTES);
    const scale = type.kind === 'decimal' ? type.scale : 0;
    textKernels().formatFixed(prepareKind(type), values, validity, length, scale, shortDecimals, offsets, data);
    return copyColumnOut({ offsets, data }, column, arena);
  });
}

/**
 * Hive's text of a primitive column, as a STRING column. Nulls stay null. Text and binary keep their bytes, so CHAR is
 * not padded. The result may share arrays with `column`.
 */
export function formatValues(column: Column, arena: Arena, format: ValueFormat = {}): BytesColumn {
  if (column.layout === 'fixed') return formatFixed(column, arena, format);
  if (column.layout === 'bytes' || column.layout === 'dictionary')
    return { ...plainBytes(column, arena), type: STRING };
  throw new SkepError('INTERNAL', `${column.type.kind} is not a primitive type`);
}
