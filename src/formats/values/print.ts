// Values as Hive's command line prints them. Nested values are close to JSON, and a style says how they differ.

import { Arena } from '../batch/arena.ts';
import type { Batch } from '../batch/batch.ts';
import type { BytesColumn, Column, ListColumn, StructColumn } from '../batch/column.ts';
import { isNested, isNumeric, type StructType } from '../batch/types.ts';
import {
  enclose,
  joinColumns,
  joinItems,
  joinVariants,
  padText,
  replaceBytes,
  replacementTable,
  separated,
} from './compose.ts';
import { formatValues } from './format.ts';

/** How the parts of a nested value are spelled. Nulls stay null in what the functions return. */
export interface NestedStyle {
  primitive(column: Column, arena: Arena): BytesColumn;
  /** A map's keys, which may be nested themselves. */
  key(column: Column, arena: Arena): BytesColumn;
  unionTag(tag: number): string;
}

const nullText = 'null';

const JSON_ESCAPES = replacementTable((byte) =>
  byte < 0x80 ? Buffer.from(JSON.stringify(String.fromCharCode(byte)).slice(1, -1)) : undefined,
);

/** Each value as a JSON string. */
export function quoteValues(text: BytesColumn, arena: Arena): BytesColumn {
  return enclose(replaceBytes(text, JSON_ESCAPES, arena), '"', '"', arena);
}

function printList(list: ListColumn, style: NestedStyle, arena: Arena): BytesColumn {
  const { items } = list;
  if (list.type.kind === 'array') {
    const elements = printNested(items, style, arena);
    return joinItems(list, elements, { before: '[', separator: ',', after: ']', nullText }, arena);
  }
  const [keys, values] = (items as StructColumn).children;
  const pair = separated([style.key(keys, arena), printNested(values, style, arena)], ':');
  const entries = joinColumns(pair, { nullText }, items, arena);
  return joinItems(list, entries, { before: '{', separator: ',', after: '}' }, arena);
}

function printStruct(struct: StructColumn, style: NestedStyle, arena: Arena): BytesColumn {
  const pieces = (struct.type as StructType).fields.map(({ name }, index) => ({
    before: `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`,
    text: printNested(struct.children[index], style, arena),
  }));
  return joinColumns(pieces, { after: pieces.length > 0 ? '}' : '{}', nullText }, struct, arena);
}

/** A column as it is spelled inside a nested value. Nulls stay null at the top. */
export function printNested(column: Column, style: NestedStyle, arena: Arena): BytesColumn {
  switch (column.layout) {
    case 'list':
      return printList(column, style, arena);
    case 'struct':
      return printStruct(column, style, arena);
    case 'union': {
      const variants = column.children.map((child, tag) => ({
        before: `{${style.unionTag(tag)}:`,
        text: printNested(child, style, arena),
      }));
      return joinVariants(column, variants, { after: '}', nullText }, arena);
    }
    default:
      return style.primitive(column, arena);
  }
}

const HIVE_STYLE: NestedStyle = {
  primitive(column, arena) {
    const { type } = column;
    const isBare = isNumeric(type) || type.kind === 'boolean' || type.kind === 'binary';
    return isBare
      ? formatValues(column, arena, { shortDecimals: true })
      : quoteValues(printValues(column, arena), arena);
  },
  key: (column, arena) => printNested(column, HIVE_STYLE, arena),
  unionTag: String,
};

/** Any column as Hive prints it, with CHAR padded. Nulls stay null. The result may share arrays with `column`. */
export function printValues(column: Column, arena: Arena): BytesColumn {
  const { type } = column;
  if (isNested(type)) return printNested(column, HIVE_STYLE, arena);
  const text = formatValues(column, arena);
  return type.kind === 'char' ? padText(text, type.length, arena) : text;
}

/** The lines that `hive -e` prints: tabs between columns, and NULL for a null. */
export function printRows(batch: Batch, arena: Arena): Uint8Array {
  const working = new Arena();
  const columns = batch.columns.map((column) => printValues(column, working));
  const rows = { length: batch.numRows, validity: null };
  const lines = joinColumns(separated(columns, '\t'), { after: '\n', nullText: 'NULL' }, rows, arena);
  working.release();
  return lines.data;
}
