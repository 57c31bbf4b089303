// Choosing between a dictionary and the other encodings, page by page.

import { gatherValidity } from '../../encode/dense.ts';
import type { Scratch } from '../../kernels/scratch.ts';
import { type Extent, extentBytes } from '../extent.ts';
import { BloomFilterBuilder } from './bloom-filter.ts';
import { BytesWriter } from './bytes-writer.ts';
import { type EncodedValues, encodeCodes } from './encodings.ts';
import { FixedWriter } from './fixed-writer.ts';
import type { LeafPage } from './levels.ts';
import type { Leaf } from './schema.ts';
import type { Settings } from './settings.ts';
import type { PageBounds, PageValues, ValueWriter } from './value-writer.ts';

/** If nearly all of this many rows differ, the chunk has more distinct values than a dictionary holds. */
const SAMPLE_ROWS = 4096;
const HOPELESS_SHARE = 0.98;
/** With this many values to an entry, the other encoding is not worth trying. */
const CLEARLY_ENOUGH_REPEATS = 64;
/** If a first page repeats this much, later ones share the cost of its dictionary, which grows some more. */
const MOST_DISTINCT_SHARE = 0.9;
const EXPECTED_GROWTH = 4;

export interface EncodedPage extends EncodedValues {
  readonly bounds?: PageBounds;
}

/** The first page that has values decides whether a dictionary pays. If so it is kept until it is full. */
export class ValueEncoder {
  readonly #settings: Settings;
  readonly #writer: ValueWriter;
  #dictionary: 'untried' | 'in use' | 'full' | 'rejected';
  #triesDeltas: boolean;
  readonly #physicalBytes: number;
  readonly bloomFilter: BloomFilterBuilder | undefined;

  /** `scratch` lasts as long as the chunk. */
  constructor(leaf: Leaf, settings: Settings, scratch: Scratch) {
    this.#settings = settings;
    this.#writer = leaf.physical === 'BYTE_ARRAY' ? new BytesWriter(scratch) : new FixedWriter(leaf, scratch);
    this.#dictionary = settings.dictionary && leaf.physical !== 'BOOLEAN' ? 'untried' : 'rejected';
    this.#triesDeltas = settings.deltaEncoding;
    this.#physicalBytes = leaf.physicalBytes;
    this.bloomFilter = leaf.hasBloomFilter ? new BloomFilterBuilder(leaf.physicalBytes, scratch) : undefined;
  }

  /** `share` is the part of the chunk's rows that the page holds. */
  encode(page: LeafPage, share: number, scratch: Scratch): EncodedPage {
    const { count } = page.validity;
    if (count === 0) return this.#encodeNothing(scratch);
    if (this.#dictionary === 'untried' && this.#isHopeless(page, scratch)) this.#dictionary = 'rejected';
    const values = this.#writer.gather(page.spans, page.validity, scratch);
    const isOpen = this.#dictionary === 'untried' || this.#dictionary === 'in use';
    const coded = isOpen && this.#encodeCoded(values, count, share, scratch);
    if (coded) return coded;
    this.bloomFilter?.add(values.plain(), count);
    return { ...this.#encodeDirectly(values, count), bounds: values.bounds(undefined) };
  }

  /** The entries as a PLAIN page, if any page refers to them. */
  finishDictionary(scratch: Scratch): { entries: Extent; count: number } | undefined {
    if (this.#dictionary !== 'in use' && this.#dictionary !== 'full') return undefined;
    const dictionary = { entries: this.#writer.plainDictionary(scratch), count: this.#writer.dictionaryLength };
    this.bloomFilter?.add(dictionary.entries, dictionary.count);
    return dictionary;
  }

  /** A page of nulls keeps to the dictionary, so that readers can still rule out values by it. */
  #encodeNothing(scratch: Scratch): EncodedValues {
    if (this.#dictionary === 'in use') return encodeCodes(scratch.allocate(0), 0, 1, scratch);
    return { encoding: 'PLAIN', parts: [] };
  }

  #isHopeless({ spans: [span] }: LeafPage, scratch: Scratch): boolean {
    if (span.end - span.start <= SAMPLE_ROWS) return false;
    const sample = [{ ...span, end: span.start + SAMPLE_ROWS }];
    this.#writer.gather(sample, gatherValidity(sample, scratch), scratch).toCodes(scratch.allocate(4 * SAMPLE_ROWS));
    return this.#writer.dictionaryLength > HOPELESS_SHARE * SAMPLE_ROWS;
  }

  /** Undefined if this page shows that the dictionary does not pay. */
  #encodeCoded(values: PageValues, count: number, share: number, scratch: Scratch): EncodedPage | undefined {
    const codes = scratch.allocate(4 * count);
    values.toCodes(codes);
    const { dictionaryLength, dictionaryBytes } = this.#writer;
    const coded = encodeCodes(codes, count, dictionaryLength, scratch);
    if (this.#dictionary === 'untried' && !this.#paysOff(values, count, share, coded)) {
      this.#dictionary = 'rejected';
      return undefined;
    }
    this.#dictionary = dictionaryBytes < this.#settings.dictionaryBytes ? 'in use' : 'full';
    return { ...coded, bounds: values.bounds(codes) };
  }

  #paysOff(values: PageValues, count: number, share: number, coded: EncodedValues): boolean {
    const { dictionaryLength, dictionaryBytes } = this.#writer;
    if (count >= CLEARLY_ENOUGH_REPEATS * dictionaryLength) return true;
    const hasRoomToGrow = 2 * dictionaryBytes < this.#settings.dictionaryBytes;
    const isReused = hasRoomToGrow && dictionaryLength < MOST_DISTINCT_SHARE * count;
    const ownBytes = isReused ? dictionaryBytes * Math.min(1, EXPECTED_GROWTH * share) : dictionaryBytes;
    return ownBytes + extentBytes(coded.parts) < extentBytes(this.#encodeDirectly(values, count).parts);
  }

  /** Once the differences between numbers take as much room as the numbers, the chunk goes on without them. */
  #encodeDirectly(values: PageValues, count: number): EncodedValues {
    const deltas = this.#triesDeltas ? values.deltas() : undefined;
    const isTelling = deltas && this.#physicalBytes > 0 && count >= SAMPLE_ROWS;
    if (isTelling && extentBytes(deltas.parts) >= count * this.#physicalBytes) this.#triesDeltas = false;
    return deltas && this.#triesDeltas ? deltas : { encoding: 'PLAIN', parts: [values.plain()] };
  }
}
