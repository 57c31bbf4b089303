// Hive's JsonSerDe: one object a record, with a key for each column.

import { asBuffer, structColumn } from '../batch/column.ts';
import type { Schema } from '../batch/types.ts';
import { withScratch } from '../kernels/scratch.ts';
import { type EncodingOptions, withCharsets } from '../serde/charset.ts';
import { decodedFields, mergeUnparsed } from '../serde/records.ts';
import type { RecordDecoder, SerDe } from '../serde/serde.ts';
import { timestampRewriter } from '../serde/timestamp-formats.ts';
import { loadSpans } from '../values/spans.ts';
import { printJson } from './print.ts';
import { JsonReader, type JsonRules } from './value-reader.ts';

export function jsonDecoder({ fields: all }: Schema, wanted: readonly number[], rules: JsonRules): RecordDecoder {
  const fields = wanted.map((index) => all[index]);
  return {
    decode: (records, arena) =>
      withScratch((scratch) => {
        const reader = new JsonReader(rules, scratch, arena);
        const {
          members,
          failures: count,
          firstFailure: record,
        } = reader.splitObjects(loadSpans(records, null, scratch), all);
        const spans = wanted.map((index) => members[index]);
        const parsed = fields.map(({ type }, index) => reader.read(spans[index], type));
        const decoded = decodedFields(parsed, spans, fields, records.starts.length);
        if (count === 0) return decoded;
        const text = asBuffer(records.data).toString('utf8', records.starts[record], records.ends[record]);
        return { ...decoded, unparsed: mergeUnparsed([{ count, record, text }, decoded.unparsed]) };
      }),
  };
}

export const jsonSerDe: SerDe<EncodingOptions> = withCharsets({
  createDecoder({ schema, strict = false, properties }, wanted) {
    const formats = properties?.['timestamp.formats'];
    return jsonDecoder(schema, wanted, {
      isStrict: strict,
      rewriteTimestamp: formats ? timestampRewriter(formats) : undefined,
    });
  },
  createEncoder: ({ schema: { fields } }) => ({
    encode: ({ columns, numRows }, arena) =>
      printJson(structColumn({ kind: 'struct', fields }, numRows, columns), arena),
  }),
});
