import { isUtf8 } from 'node:buffer';
import { asBuffer } from '../batch/column.ts';
import { type DataType, isNested } from '../batch/types.ts';
import { findLostDigits } from '../infer/numbers.ts';
import { findBadUtf8 } from '../infer/sample.ts';
import { JsonReader } from '../json/value-reader.ts';
import { heap } from '../kernels/heap.ts';
import { withScratch } from '../kernels/scratch.ts';
import { PARSE_FLAG } from '../kernels/text.ts';
import { findGrid, type Grid, gridColumn } from '../serde/grid.ts';
import { decodedFields, mergeUnparsed } from '../serde/records.ts';
import type { DecodedRecords, RecordDecoder, Unparsed } from '../serde/serde.ts';
import { allFailures, type Parsing, parseBase64, parseInTurns, rewriteSpans } from '../serde/span-columns.ts';
import { EMPTY_MARKER, type ParsedColumn, SpanParser } from '../values/span-parser.ts';
import type { Spans } from '../values/spans.ts';
import type { CsvColumn, CsvLayout } from './layout.ts';
import { NULL_TEXT, QUOTE } from './options.ts';
import { rewriterOf } from './spelling.ts';
import { splitFields } from './split.ts';

const FLAGS = PARSE_FLAG.strict | PARSE_FLAG.emptyIsNull | PARSE_FLAG.blanksAround;

function isSimple(type: DataType): boolean {
  return type.kind !== 'binary' && !isNested(type);
}

function parseSpecial(spans: Spans, type: DataType, parsing: Parsing): ParsedColumn {
  if (type.kind === 'binary') return parseBase64(spans, parsing);
  return new JsonReader({ isStrict: true }, parsing.scratch, parsing.arena).read(spans, type);
}

function findMisshapen(counts: Int32Array, { width, shortRows }: CsvLayout): Unparsed | undefined {
  const record = counts.findIndex((count) => count > width || count < (shortRows ? 0 : width));
  if (record < 0) return undefined;
  const count = counts[record];
  const advice = count < width ? '; the shortRows option reads the rest as NULL' : '';
  const cause = count < 0 ? 'a quote is never closed' : `it has ${count} fields and not ${width}${advice}`;
  return { count: 1, record, text: '', cause };
}

/** Whether some line starts with a blank or is nothing but delimiters, and so may be one to leave out. */
function mayHaveBlankLine({ lines: { address, stride, count }, width }: Grid): boolean {
  const { i32, u8 } = heap;
  for (let line = 0, word = address >>> 2; line < count; line++, word += stride >>> 2) {
    if (i32[word + width] - i32[word] === width || u8[i32[word] + 1] === 0x20) return true;
  }
  return false;
}

export function csvDecoder(layout: CsvLayout, columns: readonly CsvColumn[]): RecordDecoder {
  const { dialect, width, isInferred } = layout;
  const flags = FLAGS | (isInferred ? 0 : PARSE_FLAG.shortBooleans);
  const parseColumns = (spans: readonly Spans[], numRows: number, parsing: Parsing): DecodedRecords => {
    const { syntax, scratch, arena } = parsing;
    const standard = columns.map(({ spelling }, at) =>
      spelling === 'standard' ? spans[at] : rewriteSpans(spans[at], rewriterOf(spelling), parsing),
    );
    const parsers = columns.map(({ type }, at) =>
      isSimple(type) ? new SpanParser(standard[at], type, syntax, scratch) : undefined,
    );
    parseInTurns(parsers, numRows);
    const parsed = columns.map(({ type }, at) => {
      const result = parsers[at]?.finish(arena) ?? parseSpecial(spans[at], type, parsing);
      return isInferred ? { ...result, ...allFailures([result, findLostDigits(standard[at], type)]) } : result;
    });
    return decodedFields(parsed, spans, columns, numRows);
  };
  const canUseGrid = !dialect.skipsSpaces && dialect.nullText === NULL_TEXT;
  return {
    decode: (records, arena) =>
      withScratch((scratch) => {
        const { fields, counts } = splitFields(records, dialect, width, scratch);
        const spans = columns.map(({ index }) => fields[index]);
        const decoded = parseColumns(spans, counts.length, { syntax: { flags }, scratch, arena });
        return {
          ...decoded,
          unparsed: mergeUnparsed([findBadUtf8(records), findMisshapen(counts, layout), decoded.unparsed]),
        };
      }),
    decodeLines: (text, mostRows, arena) =>
      withScratch((scratch) => {
        if (!canUseGrid || asBuffer(text).includes(QUOTE) || !isUtf8(text)) return undefined;
        // With no backslash in the text, an empty field is the only NULL.
        const grid = findGrid(text, dialect.delimiter, NULL_TEXT.charCodeAt(0), scratch);
        if (grid?.width !== width || grid.lines.count > mostRows || mayHaveBlankLine(grid)) return undefined;
        const spans = columns.map(({ index }) => gridColumn(grid, index));
        const syntax = { flags, nullMarker: EMPTY_MARKER };
        return parseColumns(spans, grid.lines.count, { syntax, scratch, arena });
      }),
  };
}
