// The options that users give, and what formats receive of them.

import { toSchema } from '../batch/type-text.ts';
import type { Schema } from '../batch/types.ts';
import type { Storage } from '../storage/storage.ts';
import type { FormatOptions } from './format.ts';
import { serdeNamed } from './registry.ts';

/** Any further option goes to the format: see its page in the manual. */
export interface FileOptions extends Omit<FormatOptions, 'schema' | 'serde'> {
  /** Such as `orc`, `parquet` or `text`. The default is told from the file. */
  readonly format?: string;
  /** Such as `'id INT, name STRING'`. */
  readonly schema?: Schema | string;
  /** A SerDe's name or Java class, for a format that holds records. */
  readonly serde?: string;
  /** Where the path lives. The default is the local file system. */
  readonly storage?: Storage;
  readonly [formatOption: string]: unknown;
}

export function formatOptionsOf({
  format: _format,
  storage: _storage,
  schema,
  serde,
  ...rest
}: FileOptions): FormatOptions {
  return {
    ...rest,
    compression: rest.compression?.toLowerCase(),
    schema: schema === undefined ? undefined : toSchema(schema),
    serde: serde === undefined ? undefined : serdeNamed(serde),
  };
}
