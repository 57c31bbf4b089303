// Hive's RegexSerDe: each column is a group of a pattern that must match the whole record. It only reads.

import { RE2JS } from 're2js';
import type { Arena } from '../batch/arena.ts';
import { asBuffer } from '../batch/column.ts';
import { type Field, isNested } from '../batch/types.ts';
import { messageOf, SkepError } from '../errors.ts';
import { withScratch } from '../kernels/scratch.ts';
import { PARSE_FLAG } from '../kernels/text.ts';
import { encodeStrings } from '../rows/strings.ts';
import { SpanParser } from '../values/span-parser.ts';
import { loadSpans, rangesOf } from '../values/spans.ts';
import { type EncodingOptions, withCharsets } from './charset.ts';
import { flagProperty } from './properties.ts';
import { decodedFields, mergeUnparsed } from './records.ts';
import type { DecodedRecords, RecordDecoder, SerDe, SerDeOptions, Unparsed } from './serde.ts';

/** The engine takes time in proportion to the text, so it has no back-references or look-around. */
function compile(options: SerDeOptions): RE2JS {
  const source = options.properties?.['input.regex'];
  if (source === undefined) throw new SkepError('INVALID_ARGUMENT', 'RegexSerDe needs the property input.regex');
  const caseFlag = flagProperty(options, 'input.regex.case.insensitive') ? RE2JS.CASE_INSENSITIVE : 0;
  try {
    return RE2JS.compile(source, RE2JS.DOTALL | caseFlag);
  } catch (cause) {
    throw new SkepError('INVALID_ARGUMENT', `input.regex is invalid or unsupported: ${messageOf(cause)}`, { cause });
  }
}

function checkColumns(fields: readonly Field[], groups: number): void {
  const nested = fields.find(({ type }) => isNested(type));
  if (nested) throw new SkepError('UNSUPPORTED', `RegexSerDe cannot read the nested column '${nested.name}'`);
  if (groups !== fields.length) {
    throw new SkepError('INVALID_ARGUMENT', `input.regex has ${groups} groups for ${fields.length} columns`);
  }
}

function parseGroups(
  groups: (string | null)[][],
  fields: readonly Field[],
  numRows: number,
  flags: number,
  arena: Arena,
): DecodedRecords {
  return withScratch((scratch) => {
    const texts = groups.map((values) => encodeStrings(values, arena));
    const spans = texts.map((text) => loadSpans(rangesOf(text), text.validity, scratch));
    const parsed = fields.map(({ type }, index) =>
      new SpanParser(spans[index], type, { flags }, scratch).finish(arena),
    );
    return decodedFields(parsed, spans, fields, numRows);
  });
}

function createDecoder(options: SerDeOptions, wanted: readonly number[]): RecordDecoder {
  const pattern = compile(options);
  checkColumns(options.schema.fields, pattern.groupCount());
  const fields = wanted.map((index) => options.schema.fields[index]);
  const flags = PARSE_FLAG.emptyIsNull | (options.strict ? PARSE_FLAG.strict : 0);
  return {
    decode({ data, starts, ends }, arena) {
      const bytes = asBuffer(data);
      const groups = wanted.map((): (string | null)[] => []);
      const unmatched: Unparsed[] = [];
      for (let record = 0; record < starts.length; record++) {
        const text = bytes.toString('utf8', starts[record], ends[record]);
        const matcher = pattern.matcher(text);
        const matches = matcher.matches();
        if (!matches) unmatched.push({ count: 1, record, text });
        for (const [column, index] of wanted.entries()) groups[column].push(matches ? matcher.group(index + 1) : null);
      }
      const decoded = parseGroups(groups, fields, starts.length, flags, arena);
      return { ...decoded, unparsed: mergeUnparsed([decoded.unparsed, ...unmatched]) };
    },
  };
}

export const regexSerDe: SerDe<EncodingOptions> = withCharsets({ createDecoder });
