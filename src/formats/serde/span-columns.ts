// Steps that the readers of delimited text, CSV and JSON share.

import type { Arena } from '../batch/arena.ts';
import { bitmapBytes, type Validity } from '../batch/bitmap.ts';
import type { BytesColumn } from '../batch/column.ts';
import { type DataType, STRING } from '../batch/types.ts';
import { copyBytesOut, heapBytes, type Scratch } from '../kernels/scratch.ts';
import { textKernels } from '../kernels/text.ts';
import { decodeStrings, encodeStrings } from '../rows/strings.ts';
import { decodeBase64 } from '../values/base64.ts';
import { type ParsedColumn, SpanParser, type SpanSyntax, useNullMarker } from '../values/span-parser.ts';
import { loadSpans, rangesOf, type Spans } from '../values/spans.ts';

export type Failures = Omit<ParsedColumn, 'column'>;

/** Where one decoding works, and how it reads primitives. */
export interface Parsing {
  readonly syntax: SpanSyntax;
  readonly scratch: Scratch;
  readonly arena: Arena;
}

/** Rows that columns parse in turn. Their text and spans fit the processor's cache. */
const TILE_ROWS = 512;

export function parseInTurns(parsers: readonly (SpanParser | undefined)[], numRows: number): void {
  for (let row = 0; row < numRows; row += TILE_ROWS) {
    for (const parser of parsers) parser?.parseUpTo(row + TILE_ROWS);
  }
}

export function parseSpans(spans: Spans, type: DataType, { syntax, scratch, arena }: Parsing): ParsedColumn {
  return new SpanParser(spans, type, syntax, scratch).finish(arena);
}

export function parseBase64(spans: Spans, parsing: Parsing): ParsedColumn {
  const text = parseSpans(spans, STRING, parsing);
  return { ...text, column: decodeBase64(text.column as BytesColumn, parsing.arena) };
}

/** The values as `rewrite` spells them. What the null marker stood for is missing. */
export function rewriteSpans(spans: Spans, rewrite: (text: string) => string, parsing: Parsing): Spans {
  const text = parseSpans(spans, STRING, parsing).column as BytesColumn;
  const standard = encodeStrings(decodeStrings(text).map(rewrite), parsing.arena);
  return loadSpans(rangesOf(standard), text.validity, parsing.scratch);
}

/** Parses values that `rewrite` first puts in the standard spelling. */
export function parseRewritten(
  spans: Spans,
  type: DataType,
  rewrite: (text: string) => string,
  parsing: Parsing,
): ParsedColumn {
  const syntax = { flags: parsing.syntax.flags };
  return parseSpans(rewriteSpans(spans, rewrite, parsing), type, { ...parsing, syntax });
}

/** Leaves the null marker set, so that a split that follows skips the nulls. */
export function findNulls({ address, stride, count }: Spans, { syntax, scratch, arena }: Parsing): Validity {
  const validity = scratch.allocate(bitmapBytes(count));
  heapBytes(validity, bitmapBytes(count)).fill(0xff);
  useNullMarker(syntax);
  return textKernels().markNulls(address, stride, count, validity)
    ? copyBytesOut(validity, bitmapBytes(count), arena)
    : null;
}

export function allFailures(parts: readonly Failures[]): Failures {
  const failed = parts.filter((part) => part.failures > 0).sort((a, b) => a.firstFailure - b.firstFailure);
  return {
    failures: failed.reduce((sum, part) => sum + part.failures, 0),
    firstFailure: failed[0]?.firstFailure ?? -1,
  };
}

/** The failures of items, as those of the lists that hold them. */
export function failuresOfLists({ failures, firstFailure }: Failures, offsets: Int32Array): Failures {
  return { failures, firstFailure: failures > 0 ? offsets.findIndex((offset) => offset > firstFailure) - 1 : -1 };
}
