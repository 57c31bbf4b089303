// Columns as JSON text.

import { isUtf8 } from 'node:buffer';
import type { Arena } from '../batch/arena.ts';
import { countValid } from '../batch/bitmap.ts';
import { asBuffer, type BytesColumn, type Column } from '../batch/column.ts';
import { isFloating, isNested, isNumeric, isText } from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import { decodeStrings, encodeStrings } from '../rows/strings.ts';
import { encodeBase64 } from '../values/base64.ts';
import { formatValues } from '../values/format.ts';
import { type NestedStyle, printNested, quoteValues } from '../values/print.ts';

/** JSON has no NaN or Infinity, so they become strings. */
function quoteNonFinite(text: BytesColumn, arena: Arena): BytesColumn {
  if (!['N', 'I'].some((letter) => asBuffer(text.data).includes(letter))) return text;
  const quoted = decodeStrings(text).map((value) => (/[NI]/.test(value) ? `"${value}"` : value));
  return { ...encodeStrings(quoted, arena), validity: text.validity };
}

/** A column's text before any quoting: base64 for binary, and JSON for a nested value. */
export function portableText(column: Column, arena: Arena): BytesColumn {
  if (isNested(column.type)) return printJson(column, arena);
  const text = formatValues(column, arena);
  if (isText(column.type) && !isUtf8(text.data)) {
    throw new SkepError('INVALID_VALUE', 'a string is not UTF-8, which this format needs; cast it to BINARY');
  }
  return column.type.kind === 'binary' ? encodeBase64(text, arena) : text;
}

const JSON_STYLE: NestedStyle = {
  primitive(column, arena) {
    const text = portableText(column, arena);
    if (isFloating(column.type)) return quoteNonFinite(text, arena);
    return isNumeric(column.type) || column.type.kind === 'boolean' ? text : quoteValues(text, arena);
  },
  key(column, arena) {
    if (countValid(column.validity, column.length) < column.length) {
      throw new SkepError('INVALID_VALUE', 'a map with a null key cannot be written as JSON');
    }
    return quoteValues(portableText(column, arena), arena);
  },
  unionTag: (tag) => `"${tag}"`,
};

/** Nulls stay null at the top. */
export function printJson(column: Column, arena: Arena): BytesColumn {
  return printNested(column, JSON_STYLE, arena);
}
