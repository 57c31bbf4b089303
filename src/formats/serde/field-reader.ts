import type { Arena } from '../batch/arena.ts';
import { clearBit, filledBitmap, isValid } from '../batch/bitmap.ts';
import { type FixedColumn, listColumn, structColumn, unionColumn } from '../batch/column.ts';
import {
  type ArrayType,
  type DataType,
  isNested,
  itemType,
  type MapType,
  type StructType,
  TINYINT,
  type UnionType,
} from '../batch/types.ts';
import { heap } from '../kernels/heap.ts';
import { copyOut, type Scratch } from '../kernels/scratch.ts';
import { PARSE_FLAG, textKernels } from '../kernels/text.ts';
import { type ParsedColumn, SpanParser, type SpanSyntax, useNullMarker } from '../values/span-parser.ts';
import { allocateSpans, SPAN_BYTES, type Spans, spansOfField } from '../values/spans.ts';
import type { DelimitedSyntax } from './delimited-syntax.ts';
import { withDistinctKeys } from './map-keys.ts';
import {
  allFailures,
  failuresOfLists,
  findNulls,
  type Parsing,
  parseBase64,
  parseInTurns,
  parseRewritten,
} from './span-columns.ts';

const NO_NULL_MARKER: SpanSyntax = { flags: 0 };

/** Reads LazySimpleSerDe's fields, nested ones included, from spans. It lasts as long as its scratch. */
export class FieldReader {
  readonly #syntax: DelimitedSyntax;
  readonly #parsing: Parsing;

  constructor(syntax: DelimitedSyntax, scratch: Scratch, arena: Arena) {
    const { nullText, escapeByte, isStrict, hasShortBooleans } = syntax;
    const flags =
      PARSE_FLAG.emptyIsNull | (isStrict ? PARSE_FLAG.strict : 0) | (hasShortBooleans ? PARSE_FLAG.shortBooleans : 0);
    this.#syntax = syntax;
    const nullMarker = { address: scratch.copyIn(nullText), length: nullText.length };
    this.#parsing = { syntax: { flags, escapeByte, nullMarker }, scratch, arena };
  }

  /** The first `width` fields of each record. */
  splitRecords(records: Spans, width: number, takesRest: boolean): Spans[] {
    useNullMarker(NO_NULL_MARKER);
    return this.#split(records, 0, width, takesRest);
  }

  /** Columns of the same rows, whose own separator is that of `level`. */
  readColumns(spans: readonly Spans[], types: readonly DataType[], level: number): ParsedColumn[] {
    const parsers = types.map((type, index) => (this.#isSimple(type) ? this.#parser(spans[index], type) : undefined));
    parseInTurns(parsers, spans[0]?.count ?? 0);
    return parsers.map(
      (parser, index) => parser?.finish(this.#parsing.arena) ?? this.#read(spans[index], types[index], level),
    );
  }

  #isSimple(type: DataType): boolean {
    if (type.kind === 'timestamp') return this.#syntax.rewriteTimestamp === undefined;
    return type.kind === 'binary' ? !this.#syntax.isBinaryBase64 : !isNested(type);
  }

  #parser(spans: Spans, type: DataType, syntax = this.#parsing.syntax): SpanParser {
    return new SpanParser(spans, type, syntax, this.#parsing.scratch);
  }

  #read(spans: Spans, type: DataType, level: number): ParsedColumn {
    const { rewriteTimestamp } = this.#syntax;
    if (type.kind === 'array' || type.kind === 'map') return this.#readList(spans, type, level);
    if (type.kind === 'struct') return this.#readStruct(spans, type, level);
    if (type.kind === 'union') return this.#readUnion(spans, type, level);
    if (type.kind === 'timestamp' && rewriteTimestamp)
      return parseRewritten(spans, type, rewriteTimestamp, this.#parsing);
    return parseBase64(spans, this.#parsing);
  }

  #useSeparator(level: number): void {
    const separator = this.#syntax.separators[level];
    textKernels().setSeparator(
      this.#parsing.scratch.copyIn(separator),
      separator.length,
      this.#syntax.escapeByte ?? -1,
    );
  }

  #split({ address, stride, count }: Spans, level: number, width: number, takesRest: boolean): Spans[] {
    const fields = allocateSpans(count * width, this.#parsing.scratch);
    this.#useSeparator(level);
    textKernels().splitFields(address, stride, count, width, takesRest, fields.address);
    return Array.from({ length: width }, (_, index) => spansOfField(fields, index, width));
  }

  #readStruct(spans: Spans, type: StructType, level: number): ParsedColumn {
    const validity = findNulls(spans, this.#parsing);
    const types = type.fields.map((field) => field.type);
    const fields = this.readColumns(this.#split(spans, level, types.length, false), types, level + 1);
    const children = fields.map((field) => field.column);
    return { column: structColumn(type, spans.count, children, validity), ...allFailures(fields) };
  }

  #readEntries(spans: Spans, type: MapType, level: number): ParsedColumn {
    useNullMarker(NO_NULL_MARKER);
    const pair = this.readColumns(this.#split(spans, level, 2, true), [type.key, type.value], level + 1);
    const children = pair.map((part) => part.column);
    return { column: structColumn(itemType(type), spans.count, children), ...allFailures(pair) };
  }

  #readList(spans: Spans, type: ArrayType | MapType, level: number): ParsedColumn {
    const { address, stride, count } = spans;
    const validity = findNulls(spans, this.#parsing);
    const offsetsAt = this.#parsing.scratch.allocate((count + 1) * 4);
    this.#useSeparator(level);
    const itemSpans = allocateSpans(
      textKernels().splitItems(address, stride, count, offsetsAt, 0),
      this.#parsing.scratch,
    );
    textKernels().splitItems(address, stride, count, offsetsAt, itemSpans.address);
    const offsets = copyOut(offsetsAt, this.#parsing.arena.int32(count + 1));
    const [items] =
      type.kind === 'map'
        ? [this.#readEntries(itemSpans, type, level + 1)]
        : this.readColumns([itemSpans], [type.element], level + 1);
    const list = listColumn(type, offsets, items.column, validity);
    return {
      column: type.kind === 'map' ? withDistinctKeys(list, this.#parsing.arena) : list,
      ...failuresOfLists(items, offsets),
    };
  }

  /** A union whose tag is unreadable, or names no variant, is NULL and a failure. */
  #readUnion(spans: Spans, type: UnionType, level: number): ParsedColumn {
    const present = findNulls(spans, this.#parsing);
    const [tagSpans, valueSpans] = this.#split(spans, level, 2, true);
    const parsedTags = this.#parser(tagSpans, TINYINT, NO_NULL_MARKER).finish(this.#parsing.arena)
      .column as FixedColumn<Int8Array>;
    const tags = this.#parsing.arena.bytes(spans.count).fill(0);
    const validity = filledBitmap(spans.count, true, this.#parsing.arena);
    const badRows: number[] = [];
    for (let row = 0; row < spans.count; row++) {
      const tag = isValid(parsedTags.validity, row) ? parsedTags.values[row] : -1;
      if (tag >= 0 && tag < type.variants.length) {
        tags[row] = tag;
        continue;
      }
      clearBit(validity, row);
      if (isValid(present, row)) badRows.push(row);
    }
    const variantSpans = type.variants.map((_, tag) =>
      this.#keepSpans(valueSpans, (row) => tags[row] === tag && isValid(validity, row)),
    );
    const variants = this.readColumns(variantSpans, type.variants, level + 1);
    const children = variants.map((variant) => variant.column);
    const badTags = { failures: badRows.length, firstFailure: badRows[0] };
    return { column: unionColumn(type, tags, children, validity), ...allFailures([badTags, ...variants]) };
  }

  /** A copy in which the other rows are missing. */
  #keepSpans({ address, stride, count }: Spans, isKept: (row: number) => boolean): Spans {
    const kept = allocateSpans(count, this.#parsing.scratch);
    const words = heap.i32;
    for (let row = 0; row < count; row++) {
      const from = (address + row * stride) >>> 2;
      const to = (kept.address + row * SPAN_BYTES) >>> 2;
      words[to] = words[from];
      words[to + 1] = words[isKept(row) ? from + 1 : from];
    }
    return kept;
  }
}
