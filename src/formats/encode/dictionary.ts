import type { BytesColumn, DictionaryColumn } from '../batch/column.ts';
import { encodeKernel } from '../kernels/encode.ts';
import { heap } from '../kernels/heap.ts';
import { type Scratch, withScratch } from '../kernels/scratch.ts';
import { checkLimit } from '../limits.ts';
import {
  copyRows,
  type DenseBytes,
  dropNulls,
  type GatheredValidity,
  gatherBytes,
  gatherValidity,
  type Span,
} from './dense.ts';

/** The 32-bit words of the kernel's `Dictionary`. */
const STATE = { count: 0, offsets: 1, data: 2, slots: 3, slotBits: 4, seed: 5 } as const;
const STATE_BYTES = 24;
const SLOT_BYTES = 8;
/** Loading a batch's dictionary costs about as much as hashing one row for every so many of its entries. */
const ENTRIES_LOADED_PER_ROW = 16;

/** A batch's own dictionary in scratch memory, with the builder's code for each entry that was met. */
interface Source {
  readonly offsets: number;
  readonly data: number;
  readonly known: number;
}

/** Collects the distinct values of text or binary columns, and numbers them in the order first seen. */
export class DictionaryBuilder {
  readonly #scratch: Scratch;
  readonly #state: number;
  readonly #sources = new Map<BytesColumn, Source>();
  #entryRoom = 0;
  #byteRoom = 0;

  /** The dictionary lives in `scratch`. */
  constructor(scratch: Scratch) {
    this.#scratch = scratch;
    this.#state = scratch.zeroed(STATE_BYTES);
    this.#set('offsets', scratch.zeroed(4));
    this.#set('data', scratch.allocate(0));
    // Nobody can prepare values that all collide. The codes do not depend on it.
    this.#set('seed', Math.random() * 2 ** 31);
  }

  /** Valid until the next `add`. */
  get entries(): DenseBytes {
    const offsets = this.#get('offsets');
    const count = this.#get('count');
    return { offsets, data: this.#get('data'), count, byteLength: heap.i32[offsets / 4 + count] };
  }

  /** Stores a 32-bit code at `codes` for each row that is not null. */
  add(spans: readonly Span[], codes: number): void {
    let target = codes;
    for (const span of spans) {
      withScratch((scratch) => {
        const validity = gatherValidity([span], scratch);
        if (this.#isWorthRemapping(span)) this.#addCoded(span, validity, target, scratch);
        else this.#addPlain(gatherBytes([span], validity, scratch), target);
        target += 4 * validity.count;
      });
    }
  }

  #isWorthRemapping(span: Span): span is Span<DictionaryColumn> {
    const { column } = span;
    if (column.layout !== 'dictionary') return false;
    return this.#sources.has(column.dictionary) || column.dictionary.length <= ENTRIES_LOADED_PER_ROW * column.length;
  }

  #addPlain({ offsets, data, count, byteLength }: DenseBytes, target: number): void {
    this.#reserve(count, byteLength);
    encodeKernel().addStrings(this.#state, offsets, data, count, target);
  }

  #addCoded(span: Span<DictionaryColumn>, validity: GatheredValidity, target: number, scratch: Scratch): void {
    const { dictionary } = span.column;
    const { offsets, data, known } = this.#sources.get(dictionary) ?? this.#load(dictionary);
    const codes = scratch.allocate(4 * validity.length);
    copyRows([span], (column) => column.codes, 4, codes);
    dropNulls(codes, 4, validity);
    this.#reserve(Math.min(validity.count, dictionary.length), dictionary.data.length);
    encodeKernel().addCodes(this.#state, offsets, data, known, validity.count, codes);
    heap.u8.copyWithin(target, codes, codes + 4 * validity.count);
  }

  #load(dictionary: BytesColumn): Source {
    const source = {
      offsets: this.#scratch.copyIn(dictionary.offsets),
      data: this.#scratch.copyIn(dictionary.data),
      known: this.#scratch.zeroed(4 * dictionary.length),
    };
    this.#sources.set(dictionary, source);
    return source;
  }

  #reserve(moreEntries: number, moreBytes: number): void {
    const { offsets, data, count, byteLength } = this.entries;
    if (byteLength + moreBytes > this.#byteRoom) {
      checkLimit('columnBytes', byteLength + moreBytes);
      this.#byteRoom = 2 * byteLength + moreBytes;
      this.#set('data', this.#scratch.resize(data, this.#byteRoom, byteLength));
    }
    if (count + moreEntries <= this.#entryRoom) return;
    // At most half of the slots are ever taken.
    const slotBits = Math.ceil(Math.log2(count + moreEntries)) + 1;
    const oldSlots = this.#get('slots');
    const oldSlotCount = 2 * this.#entryRoom;
    this.#entryRoom = 2 ** (slotBits - 1);
    this.#set('offsets', this.#scratch.resize(offsets, 4 * (this.#entryRoom + 1), 4 * (count + 1)));
    this.#set('slots', this.#scratch.zeroed(SLOT_BYTES * 2 ** slotBits));
    this.#set('slotBits', slotBits);
    encodeKernel().moveSlots(this.#state, oldSlots, oldSlotCount);
    this.#scratch.freeOne(oldSlots);
  }

  #get(field: keyof typeof STATE): number {
    return heap.i32[this.#state / 4 + STATE[field]];
  }

  #set(field: keyof typeof STATE, value: number): void {
    heap.i32[this.#state / 4 + STATE[field]] = value;
  }
}
