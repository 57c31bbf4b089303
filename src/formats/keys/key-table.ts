import { Arena } from '../batch/arena.ts';
import { type Column, columnBytes } from '../batch/column.ts';
import { concatColumns } from '../batch/concat.ts';
import { copyColumn } from '../batch/copy.ts';
import { nullColumn } from '../batch/scalar.ts';
import { plainBytes, takeColumn } from '../batch/take.ts';
import type { DataType } from '../batch/types.ts';
import { KeyIndex } from './key-index.ts';

/** A key index that also keeps the distinct keys, to give them back as columns. */
export class KeyTable extends KeyIndex {
  readonly #arena = new Arena();
  /** For each key column, the keys that each insert added. */
  readonly #pieces: Column[][];
  #keyBytes = 0;

  constructor(types: readonly DataType[]) {
    super();
    this.#pieces = types.map((type) => [nullColumn(type, 0, this.#arena)]);
  }

  override get byteLength(): number {
    return super.byteLength + this.#keyBytes;
  }

  override insert(columns: readonly Column[], arena: Arena): Int32Array {
    const firstNewId = this.size;
    const ids = super.insert(columns, arena);
    const newRows = arena.int32(this.size - firstNewId);
    for (let row = 0, found = 0; found < newRows.length; row++) {
      if (ids[row] === firstNewId + found) newRows[found++] = row;
    }
    if (newRows.length > 0) this.#keep(columns, newRows, arena);
    return ids;
  }

  /** The distinct keys, where row `i` has the id `i`. */
  keys(arena: Arena): Column[] {
    return this.#pieces.map((pieces) => concatColumns(pieces, arena));
  }

  override free(): void {
    super.free();
    this.#arena.release();
  }

  #keep(columns: readonly Column[], rows: Int32Array, arena: Arena): void {
    for (const [index, column] of columns.entries()) {
      // A few codes would keep a whole dictionary alive.
      const taken = takeColumn(column, rows, column.layout === 'dictionary' ? arena : this.#arena);
      const piece = taken.layout === 'dictionary' ? copyColumn(plainBytes(taken, arena), this.#arena) : taken;
      this.#pieces[index].push(piece);
      this.#keyBytes += columnBytes(piece);
    }
  }
}
