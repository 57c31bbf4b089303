import type { Arena } from '../batch/arena.ts';
import { clearBit, filledBitmap } from '../batch/bitmap.ts';
import { asBuffer, type BytesColumn, type Column, type ListColumn, type StructColumn } from '../batch/column.ts';
import { isText, TIMESTAMP } from '../batch/types.ts';
import { SkepError } from '../errors.ts';
import { decodeStrings, encodeStrings } from '../rows/strings.ts';
import { encodeBase64 } from '../values/base64.ts';
import { joinColumns, joinItems, joinVariants, replaceBytes, replacementTable, separated } from '../values/compose.ts';
import { parseValues } from '../values/parse.ts';
import { printValues } from '../values/print.ts';
import type { DelimitedSyntax } from './delimited-syntax.ts';
import { withDistinctKeys } from './map-keys.ts';
import { quoteText } from './records.ts';
import { firstRowHolding, rowsEqualTo, textAt } from './search.ts';
import type { TimestampRewriter } from './timestamp-formats.ts';

const ESCAPED_LINE_ENDS = new Map([
  [0x0a, 0x6e],
  [0x0d, 0x72],
]);
const LINE_END_LETTERS = [...ESCAPED_LINE_ENDS.values()];

function unwritable(value: string, reason: string): SkepError {
  return new SkepError('INVALID_VALUE', `${value} cannot be written as delimited text: ${reason}`);
}

function escapeTable({ separators, escapesLineEnds }: DelimitedSyntax, escapeByte: number): Uint8Array {
  return replacementTable((byte) => {
    const letter = escapesLineEnds ? ESCAPED_LINE_ENDS.get(byte) : undefined;
    if (letter) return [escapeByte, letter];
    // An escaped n or r would read as a line end, so a delimiter that starts with one is left to be refused.
    if (LINE_END_LETTERS.includes(byte)) return undefined;
    return byte === escapeByte || separators.some((separator) => separator[0] === byte)
      ? [escapeByte, byte]
      : undefined;
  });
}

/** Readers try the patterns of `timestamp.formats` before the standard spelling, which is what is written. */
function checkTimestamps(text: BytesColumn, rewrite: TimestampRewriter, arena: Arena): void {
  const written = decodeStrings(text);
  const { column } = parseValues(encodeStrings(written.map(rewrite), arena), TIMESTAMP, arena, 'lenient');
  const row = decodeStrings(printValues(column, arena)).findIndex((readBack, index) => readBack !== written[index]);
  if (row >= 0) throw unwritable(written[row], 'timestamp.formats would read it as another time');
}

/** Writes LazySimpleSerDe's fields, and refuses any value that would not read back as itself. */
export class FieldWriter {
  readonly #syntax: DelimitedSyntax;
  readonly #escapes: Uint8Array | undefined;

  constructor(syntax: DelimitedSyntax) {
    const { separators, nullText, escapeByte } = syntax;
    this.#syntax = syntax;
    this.#escapes = escapeByte === undefined ? undefined : escapeTable(syntax, escapeByte);
    const overlaps = (separator: Uint8Array, level: number): boolean =>
      [nullText, ...separators.toSpliced(level, 1)].some((other) => asBuffer(other).includes(asBuffer(separator)));
    if (separators.some(overlaps) || nullText.at(-1) === (escapeByte ?? -1)) {
      throw new SkepError('INVALID_ARGUMENT', 'the delimiters and the null text must be told apart from one another');
    }
  }

  /** A column's text, in which nulls stay null. `around` holds the separators that would end a value early. */
  write(column: Column, around: readonly Uint8Array[], arena: Arena, level = 1): BytesColumn {
    const text = this.#compose(column, around, level, arena);
    const lookalikes = rowsEqualTo(text, this.#syntax.nullText);
    return lookalikes.length === 0 ? text : this.#tellFromNull(text, lookalikes, isText(column.type), arena);
  }

  #compose(column: Column, around: readonly Uint8Array[], level: number, arena: Arena): BytesColumn {
    const { separators, nullText } = this.#syntax;
    const separator = separators[level];
    switch (column.layout) {
      case 'list':
        return this.#writeList(column, around, level, arena);
      case 'struct': {
        const fields = column.children.map((child) => this.write(child, [...around, separator], arena, level + 1));
        return joinColumns(separated(fields, separator), { nullText }, column, arena);
      }
      case 'union': {
        const variants = column.children.map((child, tag) => ({
          before: Buffer.concat([Buffer.from(String(tag)), separator]),
          text: this.write(child, around, arena, level + 1),
        }));
        return joinVariants(column, variants, { nullText }, arena);
      }
      default:
        return this.#writePrimitive(column, around, arena);
    }
  }

  #writePrimitive(column: Column, around: readonly Uint8Array[], arena: Arena): BytesColumn {
    const { escapeByte, isBinaryBase64, rewriteTimestamp } = this.#syntax;
    const printed = printValues(column, arena);
    const text = column.type.kind === 'binary' && isBinaryBase64 ? encodeBase64(printed, arena) : printed;
    if (column.type.kind === 'timestamp' && rewriteTimestamp) checkTimestamps(text, rewriteTimestamp, arena);
    // Readers remove escapes only from text.
    const escapes = isText(column.type) ? this.#escapes : undefined;
    const unsafe = escapes
      ? around.filter((separator) => LINE_END_LETTERS.includes(separator[0]))
      : [...around, ...(escapeByte === undefined ? [] : [Uint8Array.of(escapeByte)])];
    for (const separator of unsafe) {
      const row = firstRowHolding(text, separator, arena);
      if (row < 0) continue;
      const advice = isText(column.type) && !escapes ? 'set an escape character' : 'choose another';
      throw unwritable(
        quoteText(textAt(text, row)),
        `it holds the delimiter ${quoteText(asBuffer(separator).toString())}; ${advice}`,
      );
    }
    return escapes ? replaceBytes(text, escapes, arena) : text;
  }

  #writeEntries(map: ListColumn, around: readonly Uint8Array[], level: number, arena: Arena): BytesColumn {
    if (withDistinctKeys(map, arena) !== map)
      throw unwritable('a map with a null or repeated key', 'it would lose entries');
    const { separators, nullText } = this.#syntax;
    const [keys, values] = (map.items as StructColumn).children;
    const pair = [
      this.write(keys, [...around, separators[level]], arena, level + 1),
      this.write(values, around, arena, level + 1),
    ];
    return joinColumns(separated(pair, separators[level]), { nullText }, map.items, arena);
  }

  #writeList(list: ListColumn, around: readonly Uint8Array[], level: number, arena: Arena): BytesColumn {
    const { separators, nullText } = this.#syntax;
    const separator = separators[level];
    const items =
      list.type.kind === 'map'
        ? this.#writeEntries(list, [...around, separator], level + 1, arena)
        : this.write(list.items, [...around, separator], arena, level + 1);
    const text = joinItems(list, items, { separator, nullText }, arena);
    for (let row = 0; row < list.length; row++) {
      if (text.offsets[row + 1] === text.offsets[row] && list.offsets[row + 1] > list.offsets[row]) {
        throw unwritable('an array of one empty item', 'it would read back as an empty array');
      }
    }
    return text;
  }

  /** Text that equals the null marker differs from it once one of its characters is escaped. */
  #tellFromNull(text: BytesColumn, rows: readonly number[], isEscapable: boolean, arena: Arena): BytesColumn {
    const { nullText, escapeByte } = this.#syntax;
    const at = nullText.findIndex((byte) => !LINE_END_LETTERS.includes(byte));
    if (!isEscapable || escapeByte === undefined || at < 0 || nullText[at] === escapeByte) {
      const value = `a value spelled ${quoteText(asBuffer(nullText).toString())}`;
      throw unwritable(value, 'it would read back as NULL; choose another null text');
    }
    const others = filledBitmap(text.length, true, arena);
    for (const row of rows) clearBit(others, row);
    const escaped = Uint8Array.of(...nullText.subarray(0, at), escapeByte, ...nullText.subarray(at));
    return joinColumns([{ text: { ...text, validity: others } }], { nullText: escaped }, text, arena);
  }
}
