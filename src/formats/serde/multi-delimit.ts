// LazySimpleSerDe with a field delimiter of any length.

import { SkepError } from '../errors.ts';
import type { DelimitedOptions } from './delimited-syntax.ts';
import { lazySimpleSerDe } from './lazy-simple.ts';
import type { SerDe } from './serde.ts';

function withWholeDelimiter(options: DelimitedOptions): DelimitedOptions {
  const delimiter = options.delimiter ?? options.properties?.['field.delim'];
  if (!delimiter) throw new SkepError('INVALID_ARGUMENT', 'MultiDelimitSerDe needs the property field.delim');
  return { ...options, delimiter };
}

const { createDecoder, createEncoder } = lazySimpleSerDe;

export const multiDelimitSerDe: SerDe<DelimitedOptions> = {
  createDecoder: (options, wanted) => createDecoder(withWholeDelimiter(options), wanted),
  createEncoder: createEncoder && ((options) => createEncoder(withWholeDelimiter(options))),
};
