import { getBit } from '../shared/bitmap';
import { dropTrailingZeros, putShortDecimal, putWideDecimal } from './decimal';
import { putFloating } from './format-float';
import { putDate, putInstant, putTimestamp } from './format-time';
import { putBoolean, putInteger } from './integer';
import * as Is from './outcome';

function putValue(target: usize, kind: i32, value: usize, scale: i32): usize {
  switch (kind) {
    case Is.BOOLEAN:
      return putBoolean(target, load<u8>(value) !== 0);
    case Is.TINYINT:
      return putInteger(target, load<i8>(value));
    case Is.SMALLINT:
      return putInteger(target, load<i16>(value));
    case Is.INT:
      return inline.always(putInteger(target, load<i32>(value)));
    case Is.BIGINT:
      return inline.always(putInteger(target, load<i64>(value)));
    case Is.FLOAT:
      return putFloating(target, load<u32>(value), 23, 8);
    case Is.DOUBLE:
      return putFloating(target, load<u64>(value), 52, 11);
    case Is.DECIMAL:
      return inline.always(putShortDecimal(target, load<i64>(value), scale));
    case Is.WIDE_DECIMAL:
      return putWideDecimal(target, load<u64>(value), load<i64>(value, 8), scale);
    case Is.DATE:
      return inline.always(putDate(target, load<i32>(value)));
    case Is.TIMESTAMP:
      return putTimestamp(target, load<i64>(value, 8), load<u64>(value));
    default:
      return putInstant(target, load<i64>(value, 8), load<u64>(value));
  }
}

/** Writes the text of each value that is not null, and the `count + 1` offsets. */
export function formatFixed(
  kind: i32,
  values: usize,
  validity: usize,
  count: i32,
  scale: i32,
  dropsZeros: bool,
  offsets: usize,
  data: usize,
): void {
  const width = Is.widthOf(kind);
  let at = data;
  store<usize>(offsets, 0);
  for (let row = 0; row < count; row++) {
    if (validity === 0 || getBit(validity, row)) {
      at = inline.always(putValue(at, kind, values + <usize>row * width, scale));
      if (dropsZeros && scale > 0) at = dropTrailingZeros(at);
    }
    store<usize>(offsets + <usize>row * 4, at - data, 4);
  }
}
