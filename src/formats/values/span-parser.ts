import type { Arena } from '../batch/arena.ts';
import { clearBit, filledBitmap, type Validity } from '../batch/bitmap.ts';
import { allocateValues, byteWidth, type Column, fixedColumn } from '../batch/column.ts';
import { type DataType, isBytes } from '../batch/types.ts';
import { heap } from '../kernels/heap.ts';
import { copyOut, heapBytes, type Scratch } from '../kernels/scratch.ts';
import { OUTCOME, PARSE_FLAG, prepareKind, textKernels } from '../kernels/text.ts';
import { checkLimit } from '../limits.ts';
import { parseExactly } from './exact-float.ts';
import { copyColumnOut, type Spans, spanText } from './spans.ts';

/** A column read from text. What did not parse is NULL in it. */
export interface ParsedColumn {
  readonly column: Column;
  readonly failures: number;
  /** The row of the first failure, or -1. */
  readonly firstFailure: number;
}

export interface SpanSyntax {
  /** A sum of PARSE_FLAG's members. */
  readonly flags: number;
  /** The text that stands for NULL, in the kernels' memory. */
  readonly nullMarker?: { readonly address: number; readonly length: number };
  readonly escapeByte?: number;
}

/** The null marker under which empty text is NULL. */
export const EMPTY_MARKER: SpanSyntax['nullMarker'] = { address: 0, length: 0 };

export function useNullMarker({ nullMarker }: SpanSyntax): void {
  textKernels().setNullMarker(nullMarker?.address ?? 0, nullMarker?.length ?? -1);
}

/** Parses spans as one primitive type. It goes in steps, so that columns can take turns while their text is in cache. */
export class SpanParser {
  readonly #spans: Spans;
  readonly #type: DataType;
  readonly #syntax: SpanSyntax;
  readonly #scratch: Scratch;
  readonly #kind: number;
  readonly #outcomes: number;
  /** Fixed-width values, or the offsets into `#data`. */
  readonly #values: number;
  #data = 0;
  #dataCapacity = 0;
  #parsedRows = 0;
  #isAllParsed = true;

  constructor(spans: Spans, type: DataType, syntax: SpanSyntax, scratch: Scratch) {
    this.#spans = spans;
    this.#type = type;
    this.#syntax = syntax;
    this.#scratch = scratch;
    this.#kind = prepareKind(type);
    this.#outcomes = scratch.allocate(spans.count);
    this.#values = scratch.allocate(isBytes(type) ? (spans.count + 1) * 4 : spans.count * byteWidth(type));
    heap.i32[this.#values >>> 2] = 0;
  }

  parseUpTo(endRow: number): void {
    const count = Math.min(endRow, this.#spans.count) - this.#parsedRows;
    if (count <= 0) return;
    const spans = this.#spans.address + this.#parsedRows * this.#spans.stride;
    useNullMarker(this.#syntax);
    const anyOutcome = isBytes(this.#type) ? this.#parseText(spans, count) : this.#parseFixed(spans, count);
    this.#isAllParsed &&= anyOutcome === OUTCOME.parsed;
    this.#parsedRows += count;
  }

  finish(arena: Arena): ParsedColumn {
    const type = this.#type;
    const { count } = this.#spans;
    this.parseUpTo(count);
    const values = isBytes(type) ? undefined : copyOut(this.#values, allocateValues(type, count, arena));
    if (!this.#isAllParsed && (values instanceof Float32Array || values instanceof Float64Array)) this.#decide(values);
    const { validity, failures, firstFailure } = this.#tally(arena);
    const column = values
      ? fixedColumn(type, values, validity)
      : copyColumnOut({ offsets: this.#values, data: this.#data }, { length: count, validity }, arena, type);
    return { column, failures, firstFailure };
  }

  #parseFixed(spans: number, count: number): number {
    const type = this.#type;
    const outcomes = this.#outcomes + this.#parsedRows;
    if (type.kind === 'void') {
      heapBytes(outcomes, count).fill(OUTCOME.null);
      return OUTCOME.null;
    }
    const values = this.#values + this.#parsedRows * byteWidth(type);
    const precision = type.kind === 'decimal' ? type.precision : 0;
    const scale = type.kind === 'decimal' ? type.scale : 0;
    const { flags } = this.#syntax;
    return textKernels().parseFixed(
      spans,
      this.#spans.stride,
      count,
      outcomes,
      flags,
      values,
      this.#kind,
      precision,
      scale,
    );
  }

  #parseText(spans: number, count: number): number {
    const type = this.#type;
    const { stride } = this.#spans;
    const offsets = this.#values + this.#parsedRows * 4;
    this.#reserve(heap.i32[offsets >>> 2], textKernels().measureSpans(spans, stride, count), count);
    const outcomes = this.#outcomes + this.#parsedRows;
    const flags = this.#syntax.flags | (type.kind === 'char' ? PARSE_FLAG.unpadded : 0);
    const mostCharacters = 'length' in type ? type.length : -1;
    const escapeByte = type.kind === 'binary' ? -1 : (this.#syntax.escapeByte ?? -1);
    return textKernels().parseText(
      spans,
      stride,
      count,
      outcomes,
      flags,
      offsets,
      this.#data,
      mostCharacters,
      escapeByte,
    );
  }

  /** Makes room for the next rows' bytes, and for a guess at those of the rows after them. */
  #reserve(usedBytes: number, moreBytes: number, moreRows: number): void {
    const neededBytes = usedBytes + moreBytes;
    if (this.#data !== 0 && neededBytes <= this.#dataCapacity) return;
    checkLimit('columnBytes', neededBytes);
    const share = (this.#parsedRows + moreRows) / this.#spans.count;
    this.#dataCapacity =
      share === 1 ? neededBytes : Math.ceil(Math.min((1.1 * neededBytes) / share, 2 * neededBytes + (2 << 20)));
    this.#data = this.#scratch.resize(this.#data, this.#dataCapacity, usedBytes);
  }

  #decide(values: Float32Array | Float64Array): void {
    const outcomes = heapBytes(this.#outcomes, values.length);
    const isStrict = (this.#syntax.flags & PARSE_FLAG.strict) !== 0;
    for (let row = outcomes.indexOf(OUTCOME.undecided); row >= 0; row = outcomes.indexOf(OUTCOME.undecided, row + 1)) {
      values[row] = parseExactly(spanText(this.#spans, row), values instanceof Float32Array ? 'float' : 'double');
      outcomes[row] = isStrict && !Number.isFinite(values[row]) ? OUTCOME.failed : OUTCOME.parsed;
    }
  }

  #tally(arena: Arena): { validity: Validity; failures: number; firstFailure: number } {
    if (this.#isAllParsed) return { validity: null, failures: 0, firstFailure: -1 };
    const outcomes = heapBytes(this.#outcomes, this.#spans.count);
    const validity = filledBitmap(outcomes.length, true, arena);
    let failures = 0;
    for (let row = 0; row < outcomes.length; row++) {
      if (outcomes[row] === OUTCOME.parsed) continue;
      clearBit(validity, row);
      if (outcomes[row] === OUTCOME.failed) failures++;
    }
    return { validity, failures, firstFailure: failures > 0 ? outcomes.indexOf(OUTCOME.failed) : -1 };
  }
}
