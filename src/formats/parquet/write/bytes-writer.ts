import { bytesBounds, codedBounds } from '../../encode/bounds.ts';
import { type DenseBytes, type GatheredValidity, gatherBytes, type Span } from '../../encode/dense.ts';
import { DictionaryBuilder } from '../../encode/dictionary.ts';
import { parquetWriteKernels } from '../../kernels/parquet-write.ts';
import type { Scratch } from '../../kernels/scratch.ts';
import type { Extent } from '../extent.ts';
import { type EncodedValues, encodeDeltas, written } from './encodings.ts';
import type { PageValues, ValueWriter } from './value-writer.ts';

function plainSize({ count, byteLength }: DenseBytes): number {
  return 4 * count + byteLength;
}

function encodePlain(values: DenseBytes, scratch: Scratch): Extent {
  const { offsets, data, count } = values;
  return written(plainSize(values), scratch, (target) =>
    parquetWriteKernels().writePlainBytes(offsets, data, count, target),
  );
}

function encodeLengthsFirst({ offsets, data, count, byteLength }: DenseBytes, scratch: Scratch): EncodedValues {
  const lengths = scratch.allocate(4 * count);
  parquetWriteKernels().offsetsToLengths(offsets, count, lengths);
  const parts = [encodeDeltas(lengths, count, 4, scratch), { at: data, end: data + byteLength }];
  return { encoding: 'DELTA_LENGTH_BYTE_ARRAY', parts };
}

/** Writes byte arrays. Those that come dictionary-coded are not expanded while the chunk keeps a dictionary. */
export class BytesWriter implements ValueWriter {
  readonly #dictionary: DictionaryBuilder;

  constructor(scratch: Scratch) {
    this.#dictionary = new DictionaryBuilder(scratch);
  }

  get dictionaryLength(): number {
    return this.#dictionary.entries.count;
  }

  get dictionaryBytes(): number {
    return plainSize(this.#dictionary.entries);
  }

  plainDictionary(pageScratch: Scratch): Extent {
    return encodePlain(this.#dictionary.entries, pageScratch);
  }

  gather(spans: readonly Span[], validity: GatheredValidity, pageScratch: Scratch): PageValues {
    let gathered: DenseBytes | undefined;
    const dense = (): DenseBytes => {
      gathered ??= gatherBytes(spans, validity, pageScratch);
      return gathered;
    };
    return {
      plain: () => encodePlain(dense(), pageScratch),
      deltas: () => encodeLengthsFirst(dense(), pageScratch),
      toCodes: (target) => this.#dictionary.add(spans, target),
      bounds: (codes) =>
        codes === undefined ? bytesBounds(dense()) : codedBounds(this.#dictionary.entries, codes, validity.count),
    };
  }
}
