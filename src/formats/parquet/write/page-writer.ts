// From levels and values to a page as stored.

import type { Arena } from '../../batch/arena.ts';
import { concatBytes, totalLength } from '../../batch/concat.ts';
import { crc32 } from '../../binary/crc32.ts';
import type { BlockCodec } from '../../compression/codec.ts';
import { snappyLiteralPrefix } from '../../compression/snappy.ts';
import { heap } from '../../kernels/heap.ts';
import { heapBytes, type Scratch } from '../../kernels/scratch.ts';
import { encodeCompact } from '../../thrift/compact.ts';
import { allocateExtent, type Extent, extentBytes } from '../extent.ts';
import { type Encoding, PageHeader } from '../metadata.ts';
import { type EncodedValues, encodeLevels } from './encodings.ts';
import type { LeafPage } from './levels.ts';
import type { Settings } from './settings.ts';

/** A page that keeps more than this share of its size was not worth compressing. */
const USEFUL_RATIO = 0.97;
/** Below this size, trying costs too little to matter and tells too little about the next page. */
const LEAST_TELLING_BYTES = 4 << 10;
const FIRST_UNTRIED_PAGES = 3;

export interface StoredPage {
  /** With the header. */
  readonly bytes: Uint8Array;
  readonly uncompressedBytes: number;
}

function viewOf({ at, end }: Extent): Uint8Array {
  return heapBytes(at, end - at);
}

function join(parts: readonly Extent[], scratch: Scratch): Uint8Array {
  if (parts.length === 1) return viewOf(parts[0]);
  const joined = allocateExtent(extentBytes(parts), scratch);
  let target = joined.at;
  for (const { at, end } of parts) {
    heap.u8.copyWithin(target, at, end);
    target += end - at;
  }
  return viewOf(joined);
}

/** Writes the pages of one chunk. After each page that does not compress, it stores more and more without trying. */
export class PageWriter {
  readonly #settings: Settings;
  readonly #codec: BlockCodec | undefined;
  readonly #arena: Arena;
  #untriedPagesLeft = 0;
  #nextUntriedPages = FIRST_UNTRIED_PAGES;
  #encoding: Encoding | undefined;

  constructor(settings: Settings, codec: BlockCodec | undefined, arena: Arena) {
    this.#settings = settings;
    this.#codec = codec;
    this.#arena = arena;
  }

  dictionaryPage(entries: Extent, numValues: number): StoredPage {
    const contents = viewOf(entries);
    const dictionary = { numValues, encoding: 'PLAIN' } as const;
    return this.#store({ type: 'DICTIONARY_PAGE', dictionary }, contents.length, [this.#compress(contents)]);
  }

  dataPage(
    { levels, validity }: LeafPage,
    { encoding, parts }: EncodedValues,
    numRows: number,
    scratch: Scratch,
  ): StoredPage {
    if (encoding !== this.#encoding) this.#startEncoding(encoding);
    const isVersion1 = this.#settings.pageVersion === 1;
    const numValues = levels.entries;
    const levelParts = [levels.repetitions, levels.definitions].map((array) =>
      encodeLevels(array, numValues, isVersion1, scratch),
    );
    const byteLength = extentBytes([...levelParts, ...parts]);
    if (isVersion1) {
      const data = { numValues, encoding, definitionEncoding: 'RLE', repetitionEncoding: 'RLE' } as const;
      return this.#store(
        { type: 'DATA_PAGE', data },
        byteLength,
        this.#version1Body([...levelParts, ...parts], scratch),
      );
    }
    const compressed = extentBytes(parts) > 0 ? this.#compressIfPromising(parts, scratch) : undefined;
    const [repetitionBytes, definitionBytes] = levelParts.map(({ at, end }) => end - at);
    const numNulls = numValues - validity.count;
    const dataV2 = {
      numValues,
      numNulls,
      numRows,
      encoding,
      definitionBytes,
      repetitionBytes,
      isCompressed: compressed !== undefined,
    };
    const values = compressed ? [compressed] : parts.map(viewOf);
    return this.#store({ type: 'DATA_PAGE_V2', dataV2 }, byteLength, [...levelParts.map(viewOf), ...values]);
  }

  /** That dictionary codes did not compress says nothing about the values that follow them. */
  #startEncoding(encoding: Encoding): void {
    this.#encoding = encoding;
    this.#untriedPagesLeft = 0;
    this.#nextUntriedPages = FIRST_UNTRIED_PAGES;
  }

  /** Such a page cannot say that it is not compressed, but Snappy can. */
  #version1Body(parts: readonly Extent[], scratch: Scratch): Uint8Array[] {
    if (!this.#codec) return parts.map(viewOf);
    if (this.#settings.codec !== 'SNAPPY') return [this.#compress(join(parts, scratch))];
    const compressed = this.#compressIfPromising(parts, scratch);
    return compressed ? [compressed] : [snappyLiteralPrefix(extentBytes(parts)), ...parts.map(viewOf)];
  }

  #compress(contents: Uint8Array): Uint8Array {
    return this.#codec?.compress(contents, this.#settings.compressionLevel) ?? contents;
  }

  #compressIfPromising(parts: readonly Extent[], scratch: Scratch): Uint8Array | undefined {
    if (!this.#codec || this.#untriedPagesLeft-- > 0) return undefined;
    const byteLength = extentBytes(parts);
    const compressed = this.#compress(join(parts, scratch));
    if (byteLength >= LEAST_TELLING_BYTES && compressed.length > USEFUL_RATIO * byteLength) {
      this.#untriedPagesLeft = this.#nextUntriedPages;
      this.#nextUntriedPages *= 4;
    }
    return compressed;
  }

  #store(
    kind: Omit<PageHeader, 'uncompressedBytes' | 'compressedBytes'>,
    uncompressedBytes: number,
    body: readonly Uint8Array[],
  ): StoredPage {
    const pieces = body.filter((piece) => piece.length > 0);
    const crc = this.#settings.checksums ? pieces.reduce((sum, piece) => crc32(piece, sum), 0) | 0 : undefined;
    const header = encodeCompact(PageHeader, { ...kind, uncompressedBytes, compressedBytes: totalLength(body), crc });
    return {
      bytes: concatBytes([header, ...pieces], this.#arena),
      uncompressedBytes: header.length + uncompressedBytes,
    };
  }
}
