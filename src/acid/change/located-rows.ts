// Sets of rows across a table's partitions.

import type { Batch } from '../../formats/batch/batch.ts';
import type { Column, DictionaryColumn, StructColumn } from '../../formats/batch/column.ts';
import { decodeStrings } from '../../formats/rows/strings.ts';
import { readLong, wordsOf } from '../rows/identities.ts';
import { type RowSet, RowSetBuilder } from '../rows/row-set.ts';

export type RowsByPartition = ReadonlyMap<string, RowSet>;

/** The key columns of a batch that starts with LOCATION_FIELDS. */
export function keysOf(matched: Batch): readonly Column[] {
  return (matched.columns[0] as StructColumn).children;
}

export class LocatedRows {
  readonly #builders = new Map<string, RowSetBuilder>();

  /** The batch starts with LOCATION_FIELDS. False if one of its rows was already there, or comes twice. */
  add(matched: Batch): boolean {
    const [writeIds, bucketFields, rowIds] = keysOf(matched).map(wordsOf);
    const { codes, dictionary } = matched.columns[1] as DictionaryColumn;
    const builders = decodeStrings(dictionary).map((partition) => this.#builderOf(partition));
    let allNew = true;
    for (let row = 0; row < matched.numRows; row++) {
      allNew = builders[codes[row]].add(readLong(writeIds, row), bucketFields[row], readLong(rowIds, row)) && allNew;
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
