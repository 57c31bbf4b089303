// Sets of rows across a table's partitions.

import type { Batch } from '../../formats/batch/batch.ts';
import type { Column, DictionaryColumn, StructColumn } from '../../formats/batch/column.ts';
import { decodeStrings } from '../../formats/rows/strings.ts';
import { wordsOf } from '../rows/identities.ts';
import { type RowSet, RowSetBuilder } from '../rows/row-set.ts';

export type RowsByPartition = ReadonlyMap<string, RowSet>;

/** The key columns of a batch that starts with LOCATION_FIELDS. */
export function keysOf(matched: Batch): readonly Column[] {
  return (matched.columns[0] as StructColumn).children;
}

function endOfRun(codes: Int32Array, start: number): number {
  let end = start + 1;
  while (end < codes.length && codes[end] === codes[start]) end++;
  return end;
}

export class LocatedRows {
  readonly #builders = new Map<string, RowSetBuilder>();

  /** The batch starts with LOCATION_FIELDS. False if one of its rows was already there, or comes twice. */
  add(matched: Batch): boolean {
    const keys = keysOf(matched).map(wordsOf);
    const { codes, dictionary } = matched.columns[1] as DictionaryColumn;
    const builders = decodeStrings(dictionary).map((partition) => this.#builderOf(partition));
    let allNew = true;
    for (let start = 0, end = 0; start < matched.numRows; start = end) {
      end = builders.length === 1 ? matched.numRows : endOfRun(codes, start);
      allNew = builders[codes[start]].addKeys(keys, start, end) && allNew;
    }
    return allNew;
  }

  build(): RowsByPartition {
    return withoutEmpty(Array.from(this.#builders, ([partition, builder]) => [partition, builder.build()]));
  }

  #builderOf(partition: string): RowSetBuilder {
    const builder = this.#builders.get(partition) ?? new RowSetBuilder();
    this.#builders.set(partition, builder);
    return builder;
  }
}

export function withoutEmpty(sets: readonly (readonly [string, RowSet | undefined])[]): Map<string, RowSet> {
  return new Map(sets.filter((entry): entry is [string, RowSet] => entry[1] !== undefined));
}
