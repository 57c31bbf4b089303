import type { Arena } from '../batch/arena.ts';
import { clearBit, filledBitmap, type Validity } from '../batch/bitmap.ts';
import {
  allocateValues,
  asBytes,
  asWords,
  bytesColumn,
  byteWidth,
  type Column,
  fixedColumn,
  listColumn,
  structColumn,
  unionColumn,
} from '../batch/column.ts';
import { childTypes, type DataType, isBytes, isNested, itemType, STRING } from '../batch/types.ts';
import { castColumn } from '../expression/cast.ts';
import { ByteWriter } from './byte-writer.ts';

const USUAL_TEXT_BYTES = 16;

/**
 * Builds a column from a format that stores row after row. For each value, write its bytes to `values` (little-endian;
 * a union's tag) or add to the children, and then call `endValue`.
 */
export class ColumnBuilder {
  readonly type: DataType;
  readonly values: ByteWriter;
  /** A list has one, for its items. */
  readonly children: readonly ColumnBuilder[];
  readonly #offsets: ByteWriter | undefined;
  readonly #nullRows: number[] = [];
  readonly #width: number;
  length = 0;

  /** `work` holds what is built until `finish`. */
  constructor(type: DataType, expectedRows: number, work: Arena) {
    const isList = type.kind === 'array' || type.kind === 'map';
    this.type = type;
    this.#width = type.kind === 'union' ? 1 : isBytes(type) || isNested(type) ? 0 : byteWidth(type);
    this.values = new ByteWriter(work, expectedRows * (isBytes(type) ? USUAL_TEXT_BYTES : this.#width));
    this.children = (isList ? [itemType(type)] : childTypes(type)).map(
      (child) => new ColumnBuilder(child, expectedRows, work),
    );
    this.#offsets = isList || isBytes(type) ? new ByteWriter(work, 4 * (expectedRows + 1)) : undefined;
    this.#offsets?.word(0);
  }

  endValue(): void {
    this.#offsets?.word(this.children.length > 0 ? this.children[0].length : this.values.length);
    this.length++;
  }

  addNull(): void {
    this.#nullRows.push(this.length);
    for (let i = 0; i < this.#width; i++) this.values.byte(0);
    if (!this.#offsets) for (const child of this.children) child.addNull();
    this.endValue();
  }

  /** Ends a union's value, which was added to the child `tag`. */
  endVariant(tag: number): void {
    for (const [index, child] of this.children.entries()) if (index !== tag) child.addNull();
    this.values.byte(tag);
    this.endValue();
  }

  finish(arena: Arena): Column {
    const { type, length } = this;
    const validity = this.#validity(arena);
    const children = this.children.map((child) => child.finish(arena));
    if (type.kind === 'struct') return structColumn(type, length, children, validity);
    if (type.kind === 'union') return unionColumn(type, arena.copy(this.values.written()), children, validity);
    if (!this.#offsets) {
      const values = allocateValues(type, length, arena);
      asBytes(values).set(this.values.written());
      return fixedColumn(type, values, validity);
    }
    const offsets = asWords(arena.copy(this.#offsets.written()));
    if (!isBytes(type)) return listColumn(type, offsets, children[0], validity);
    const data = arena.copy(this.values.written());
    if (type.kind !== 'char' && type.kind !== 'varchar') return bytesColumn(type, offsets, data, validity);
    return castColumn(bytesColumn(STRING, offsets, data, validity), type, arena, 'lenient');
  }

  #validity(arena: Arena): Validity {
    if (this.#nullRows.length === 0) return null;
    const validity = filledBitmap(this.length, true, arena);
    for (const row of this.#nullRows) clearBit(validity, row);
    return validity;
  }
}
