import type { Arena } from '../../batch/arena.ts';
import { allocateValues, byteWidth, type Column, fixedColumn } from '../../batch/column.ts';
import { formatType } from '../../batch/type-text.ts';
import type { DataType } from '../../batch/types.ts';
import { corrupt, type SkepError } from '../../errors.ts';
import { decodeKernel } from '../../kernels/decode.ts';
import { heap } from '../../kernels/heap.ts';
import { parquetReadKernels } from '../../kernels/parquet-read.ts';
import { copyOut, type Scratch } from '../../kernels/scratch.ts';
import { allocateExtent, type Extent } from '../extent.ts';
import type { Encoding } from '../metadata.ts';
import { advance, takePrefixed, tooFewValues, toPlainValues } from './encodings.ts';
import type { LeafType } from './leaf-type.ts';
import { ValueReader } from './value-reader.ts';
import type { Slots } from './workspace.ts';

export function misfit(type: DataType): SkepError {
  return corrupt(`a value is too large for its type, ${formatType(type)}`);
}

/** From stored values to values of `width` bytes. False if one does not fit. */
function convert(leaf: LeafType, source: number, count: number, target: number, width: number): boolean {
  const kernels = parquetReadKernels();
  const { meaning, physicalBytes, digits = 0 } = leaf;
  if (meaning === 'big-endian') return kernels.readFixedDecimals(source, physicalBytes, count, target, width) === 1;
  if (meaning === 'ticks') decodeKernel().readTimestamps(source, count, digits, target);
  else if (meaning === 'int96') decodeKernel().readInt96(source, count, target);
  else if (meaning === 'float16') decodeKernel().readHalfFloats(source, count, target);
  else if (physicalBytes === width) heap.u8.copyWithin(target, source, source + count * width);
  else return kernels.resizeIntegers(source, physicalBytes, meaning !== 'unsigned', count, target, width) === 1;
  return true;
}

/** Reads values of one width. A dictionary is converted once, so that looking up a code gives the final value. */
export class FixedReader extends ValueReader {
  readonly #width = byteWidth(this.type);
  #plain: Extent = { at: 0, end: 0 };
  #dictionary = 0;
  #dictionaryLength = 0;
  #gatheredBytes = 0;

  loadDictionary(entries: Extent, count: number, pageScratch: Scratch): void {
    if (count * (this.leaf.physicalBytes || 1 / 8) > entries.end - entries.at) throw tooFewValues();
    this.startValues('PLAIN', entries, count, pageScratch);
    this.#dictionary = allocateExtent(count * this.#width, this.scratch).at;
    this.#dictionaryLength = count;
    this.#decode(count, this.#dictionary);
  }

  clear(): void {
    this.#gatheredBytes = 0;
  }

  toColumn(slots: Slots, arena: Arena): Column {
    const values = this.workspace.spread(this.workspace.values, this.#width, slots);
    return fixedColumn(this.type, copyOut(values, allocateValues(this.type, slots.length, arena)), slots.validity);
  }

  protected startValues(encoding: Encoding, values: Extent, mostValues: number, pageScratch: Scratch): void {
    if (this.leaf.physical === 'BOOLEAN' && encoding === 'RLE') {
      const runs = values.at === values.end ? values : takePrefixed(values);
      parquetReadKernels().startHybrid(this.hybrid, runs.at, runs.end, 1);
      return;
    }
    this.#plain = toPlainValues(encoding, this.leaf, values, mostValues, pageScratch);
    if (this.leaf.physical === 'BOOLEAN') parquetReadKernels().startBits(this.hybrid, values.at, values.end);
  }

  protected gatherValues(count: number): void {
    this.#decode(count, this.#takeRoom(count));
  }

  protected gatherCodes(count: number): boolean {
    const target = this.#takeRoom(count);
    const { readEntries } = parquetReadKernels();
    return readEntries(this.hybrid, count, this.#dictionary, this.#dictionaryLength, this.#width, target) === 1;
  }

  #takeRoom(count: number): number {
    const room = this.workspace.values.extend(this.#gatheredBytes, count * this.#width);
    this.#gatheredBytes += count * this.#width;
    return room;
  }

  #decode(count: number, target: number): void {
    if (this.leaf.physical === 'BOOLEAN') {
      if (parquetReadKernels().readLevels(this.hybrid, count, 1, target) < 0) throw tooFewValues();
      return;
    }
    const source = advance(this.#plain, count * this.leaf.physicalBytes);
    if (!convert(this.leaf, source, count, target, this.#width)) throw misfit(this.type);
  }
}
