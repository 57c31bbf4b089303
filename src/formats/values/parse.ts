import type { Arena } from '../batch/arena.ts';
import type { BytesColumn } from '../batch/column.ts';
import type { DataType } from '../batch/types.ts';
import { withScratch } from '../kernels/scratch.ts';
import { PARSE_FLAG } from '../kernels/text.ts';
import { type ParsedColumn, SpanParser } from './span-parser.ts';
import { loadSpans, rangesOf } from './spans.ts';

/**
 * Reads text as values of a primitive type. What does not parse or fit becomes NULL and counts as a failure. Blanks
 * around a number, boolean or time are ignored, and decimals round half up. `strict` also fails what `lenient` would
 * cut: an integer's fraction, a date's time, digits past nanoseconds, text that is too long, overflow to infinity.
 */
export function parseValues(text: BytesColumn, type: DataType, arena: Arena, mode: 'lenient' | 'strict'): ParsedColumn {
  const flags = PARSE_FLAG.blanksAround | (mode === 'strict' ? PARSE_FLAG.strict : 0);
  return withScratch((scratch) => {
    const spans = loadSpans(rangesOf(text), text.validity, scratch);
    return new SpanParser(spans, type, { flags }, scratch).finish(arena);
  });
}
