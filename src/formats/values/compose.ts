// Building text a column at a time. Every result is a STRING column.

import type { Arena } from '../batch/arena.ts';
import { countValid, filledBitmap, setBit } from '../batch/bitmap.ts';
import type { BytesColumn, Column, ListColumn, UnionColumn } from '../batch/column.ts';
import { type Scratch, withScratch } from '../kernels/scratch.ts';
import { textKernels } from '../kernels/text.ts';
import { checkLimit } from '../limits.ts';
import { type ColumnAddresses, copyColumnOut } from './spans.ts';

/** Fixed text: a string stands for its UTF-8. */
export type Literal = string | Uint8Array;

/** A column of text, and the fixed text that goes before each of its values. */
export interface Piece {
  readonly before?: Literal;
  readonly text: BytesColumn;
}

export interface Joining {
  readonly after?: Literal;
  /** What stands for a null piece or item. */
  readonly nullText?: Literal;
}

/** How many rows a result has, and which are null. */
export type Rows = Pick<Column, 'length' | 'validity'>;

function loadLiteral(literal: Literal = '', scratch: Scratch): [address: number, length: number] {
  const bytes = typeof literal === 'string' ? Buffer.from(literal) : literal;
  return [scratch.copyIn(bytes), bytes.length];
}

function loadLiterals(literals: readonly (Literal | undefined)[], scratch: Scratch): number {
  return scratch.copyIn(Int32Array.from(literals.flatMap((literal) => loadLiteral(literal, scratch))));
}

function loadPieces(pieces: readonly Piece[], scratch: Scratch): number {
  const words = pieces.flatMap(({ before, text }) => [
    ...[text.offsets, text.data, text.validity].map((array) => scratch.copyIn(array)),
    ...loadLiteral(before, scratch),
  ]);
  return scratch.copyIn(Int32Array.from(words));
}

function pieceBytes({ before = '', text }: Piece, nullText: Literal = ''): number {
  const nulls = text.length - countValid(text.validity, text.length);
  return text.data.length + text.length * Buffer.byteLength(before) + nulls * Buffer.byteLength(nullText);
}

function allocateText(mostBytes: number, scratch: Scratch): number {
  checkLimit('columnBytes', mostBytes);
  return scratch.allocate(mostBytes);
}

function allocateColumn(length: number, mostBytes: number, scratch: Scratch): ColumnAddresses {
  return { offsets: scratch.allocate((length + 1) * 4), data: allocateText(mostBytes, scratch) };
}

/** Each row's pieces, end to end. */
export function joinColumns(pieces: readonly Piece[], joining: Joining, rows: Rows, arena: Arena): BytesColumn {
  const { after = '', nullText } = joining;
  const bytes = pieces.reduce(
    (sum, piece) => sum + pieceBytes(piece, nullText),
    rows.length * Buffer.byteLength(after),
  );
  return withScratch((scratch) => {
    const at = allocateColumn(rows.length, bytes, scratch);
    const loaded = loadPieces(pieces, scratch);
    const literals = loadLiterals([nullText, after], scratch);
    const validity = scratch.copyIn(rows.validity);
    textKernels().joinColumns(loaded, pieces.length, literals, validity, rows.length, at.offsets, at.data);
    return copyColumnOut(at, rows, arena);
  });
}

/** Columns as pieces with a separator between them. */
export function separated(columns: readonly BytesColumn[], separator: Literal): Piece[] {
  return columns.map((text, index) => ({ before: index > 0 ? separator : '', text }));
}

/** Each value between two fixed texts. Nulls stay null. */
export function enclose(text: BytesColumn, before: Literal, after: Literal, arena: Arena): BytesColumn {
  return joinColumns([{ before, text }], { after }, text, arena);
}

/** Each list's items, given as text, with a separator between them. */
export function joinItems(
  list: ListColumn,
  items: BytesColumn,
  {
    before = '',
    separator,
    after = '',
    nullText,
  }: Joining & { readonly before?: Literal; readonly separator: Literal },
  arena: Arena,
): BytesColumn {
  const piece = { before: separator, text: items };
  const bytes = pieceBytes(piece, nullText) + list.length * (Buffer.byteLength(before) + Buffer.byteLength(after));
  return withScratch((scratch) => {
    const at = allocateColumn(list.length, bytes, scratch);
    const loaded = loadPieces([piece], scratch);
    const literals = loadLiterals([nullText, after, before], scratch);
    const [lists, validity] = [list.offsets, list.validity].map((array) => scratch.copyIn(array));
    textKernels().joinItems(loaded, lists, literals, validity, list.length, at.offsets, at.data);
    return copyColumnOut(at, list, arena);
  });
}

/** A table for `replaceBytes`. `replacement` gives up to seven bytes for a byte, or nothing to keep it. */
export function replacementTable(replacement: (byte: number) => ArrayLike<number> | undefined): Uint8Array {
  const table = new Uint8Array(256 * 8);
  for (let byte = 0; byte < 256; byte++) {
    const bytes = replacement(byte) ?? [byte];
    table.set(bytes, byte * 8);
    table[byte * 8 + 7] = bytes.length;
  }
  return table;
}

/** Escapes text. Each replacement must be longer than the byte that it replaces. */
export function replaceBytes(text: BytesColumn, table: Uint8Array, arena: Arena): BytesColumn {
  return withScratch((scratch) => {
    const [source, entries] = [text.data, table].map((array) => scratch.copyIn(array));
    const bytes = textKernels().measureReplaced(source, text.data.length, entries);
    if (bytes === text.data.length) return text;
    const at = { offsets: scratch.copyIn(text.offsets), data: allocateText(bytes, scratch) };
    textKernels().replaceBytes(source, entries, text.length, at.offsets, at.data);
    return copyColumnOut(at, text, arena);
  });
}

/** Puts in double quotes each value that is empty, equals `nullText`, starts with a blank or has a special character. */
export function quoteCsv(text: BytesColumn, delimiter: number, nullText: Uint8Array, arena: Arena): BytesColumn {
  return withScratch((scratch) => {
    const [source, validity, offsets] = [text.data, text.validity, text.offsets].map((array) => scratch.copyIn(array));
    const data = allocateText(2 * (text.data.length + text.length), scratch);
    textKernels().setNullMarker(...loadLiteral(nullText, scratch));
    textKernels().setQuoting(delimiter, 0x22, -1);
    textKernels().quoteFields(source, validity, text.length, offsets, data);
    return copyColumnOut({ offsets, data }, text, arena);
  });
}

/** Adds spaces up to a number of code points. */
export function padText(text: BytesColumn, characters: number, arena: Arena): BytesColumn {
  return withScratch((scratch) => {
    const [source, validity, offsets] = [text.data, text.validity, text.offsets].map((array) => scratch.copyIn(array));
    const data = allocateText(text.data.length + text.length * characters, scratch);
    textKernels().padText(source, characters, validity, text.length, offsets, data);
    return copyColumnOut({ offsets, data }, text, arena);
  });
}

/** For each row, the text of the variant that its tag names, after that variant's `before`. */
export function joinVariants(
  union: UnionColumn,
  variants: readonly Piece[],
  joining: Joining,
  arena: Arena,
): BytesColumn {
  const pieces = variants.map((variant, tag) => {
    const validity = filledBitmap(union.length, false, arena);
    for (let row = 0; row < union.length; row++) if (union.tags[row] === tag) setBit(validity, row);
    return { text: joinColumns([variant], joining, { length: union.length, validity }, arena) };
  });
  return joinColumns(pieces, {}, union, arena);
}
