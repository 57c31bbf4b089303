import type { Arena } from '../../batch/arena.ts';
import { bitmapBytes, type Validity } from '../../batch/bitmap.ts';
import { parquetReadKernels } from '../../kernels/parquet-read.ts';
import { copyBytesOut, copyOut, type Scratch } from '../../kernels/scratch.ts';
import { Region } from './region.ts';
import type { Levels, ListNode } from './schema.ts';

/** The rows of one column in a batch, before its values are put in them. */
export interface Slots {
  readonly length: number;
  /** Of those that are not null. */
  readonly count: number;
  readonly validity: Validity;
  /** Of a copy of the validity in the kernels' memory, or 0 if nothing is null. */
  readonly validityAddress: number;
}

export function fullSlots(length: number): Slots {
  return { length, count: length, validity: null, validityAddress: 0 };
}

/** Whether a leaf's definition levels are gathered as a bitmap, which is then its validity. */
export function hasBitLevels({ definition, listRepetition }: Levels): boolean {
  return definition === 1 && listRepetition === 0;
}

/** Where one leaf's share of a batch is gathered from its pages. Leaves take turns, so it stays in the cache. */
export class Workspace {
  /** A byte for each entry. */
  readonly definitions: Region;
  readonly repetitions: Region;
  readonly bitmap: Region;
  /** Values that are not null: fixed ones, or the data of byte arrays. */
  readonly values: Region;
  readonly lengths: Region;
  readonly codes: Region;
  readonly offsets: Region;
  readonly #spread: Region;
  readonly #slotLevels: Region;
  #entries = 0;
  #hasLists = false;
  #values = 0;
  #hasBitLevels = false;

  constructor(scratch: Scratch) {
    this.definitions = new Region(scratch);
    this.repetitions = new Region(scratch);
    this.values = new Region(scratch);
    this.offsets = new Region(scratch);
    this.lengths = new Region(scratch);
    this.codes = new Region(scratch);
    this.#spread = new Region(scratch);
    this.#slotLevels = new Region(scratch);
    this.bitmap = new Region(scratch);
  }

  /** Says what the levels now describe. They serve that leaf and every column around it. */
  setLevels(leaf: Levels, entries: number, values: number): void {
    this.#entries = entries;
    this.#hasLists = leaf.listRepetition > 0;
    this.#values = values;
    this.#hasBitLevels = hasBitLevels(leaf);
  }

  slots({ definition, listDefinition, listRepetition }: Levels, arena: Arena): Slots {
    const kernels = parquetReadKernels();
    let levels = this.definitions.address;
    let length = this.#entries;
    if (this.#hasLists) {
      levels = this.#slotLevels.reserve(length);
      const { definitions, repetitions } = this;
      length = kernels.slotLevels(
        definitions.address,
        repetitions.address,
        length,
        listDefinition,
        listRepetition,
        levels,
      );
    }
    if (definition === 0 || this.#values === this.#entries) return fullSlots(length);
    const bitmap = this.bitmap.reserve(bitmapBytes(length));
    const count = this.#hasBitLevels ? this.#values : kernels.levelsToBitmap(levels, length, definition, bitmap);
    if (count === length) return fullSlots(length);
    return { length, count, validity: copyBytesOut(bitmap, bitmapBytes(length), arena), validityAddress: bitmap };
  }

  /** The address of the values with zeros put in for the nulls. */
  spread(dense: Region, width: number, { length, validityAddress }: Slots): number {
    if (validityAddress === 0) return dense.address;
    const target = this.#spread.reserve(length * width);
    parquetReadKernels().spreadValues(dense.address, validityAddress, length, width, target);
    return target;
  }

  listOffsets({ definition, listDefinition, listRepetition }: ListNode, length: number, arena: Arena): Int32Array {
    const offsets = this.offsets.reserve(4 * length);
    parquetReadKernels().listOffsets(
      this.definitions.address,
      this.repetitions.address,
      this.#entries,
      listDefinition,
      listRepetition,
      definition + 1,
      offsets,
    );
    return copyOut(offsets, arena.int32(length + 1));
  }
}
