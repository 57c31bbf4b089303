import type { Arena } from '../../batch/arena.ts';
import { totalLength } from '../../batch/concat.ts';
import type { BlockCodec } from '../../compression/codec.ts';
import type { Scratch } from '../../kernels/scratch.ts';
import { encodeCompact } from '../../thrift/compact.ts';
import { ColumnIndex, type ColumnMetadata, type Encoding, type PageCount } from '../metadata.ts';
import type { LeafPage } from './levels.ts';
import { PageWriter, type StoredPage } from './page-writer.ts';
import type { Leaf } from './schema.ts';
import type { Settings } from './settings.ts';
import { chunkStatistics, columnIndex, type PageStatistics } from './statistics.ts';
import { ValueEncoder } from './value-encoder.ts';

/** A column chunk that does not yet know its place in the file. */
export interface EncodedChunk {
  readonly metadata: Omit<ColumnMetadata, 'dataPageOffset'>;
  readonly dictionaryPage: Uint8Array | undefined;
  readonly dataPages: readonly Uint8Array[];
  /** Of each data page. */
  readonly firstRows: readonly number[];
  readonly bloomFilter: Uint8Array | undefined;
  /** Not in the row group's arena, since it is written at the end of the file. */
  readonly columnIndex: Uint8Array | undefined;
}

export interface ChunkContext {
  readonly settings: Settings;
  readonly codec: BlockCodec | undefined;
  readonly numRows: number;
  /** For the bytes that go to the file with the row group. */
  readonly arena: Arena;
}

interface DataPage extends StoredPage, PageStatistics {
  readonly encoding: Encoding;
  readonly firstRow: number;
}

/** Writes one column chunk, a page at a time. */
export class ChunkWriter {
  readonly #leaf: Leaf;
  readonly #context: ChunkContext;
  readonly #scratch: Scratch;
  readonly #values: ValueEncoder;
  readonly #pageWriter: PageWriter;
  readonly #pages: DataPage[] = [];
  #numRows = 0;

  /** `scratch` lasts as long as the chunk. */
  constructor(leaf: Leaf, context: ChunkContext, scratch: Scratch) {
    this.#leaf = leaf;
    this.#context = context;
    this.#scratch = scratch;
    this.#values = new ValueEncoder(leaf, context.settings, scratch);
    this.#pageWriter = new PageWriter(context.settings, context.codec, context.arena);
  }

  addPage(page: LeafPage, numRows: number, pageScratch: Scratch): void {
    const encoded = this.#values.encode(page, numRows / this.#context.numRows, pageScratch);
    const values = page.validity.count;
    this.#pages.push({
      ...this.#pageWriter.dataPage(page, encoded, numRows, pageScratch),
      encoding: encoded.encoding,
      firstRow: this.#numRows,
      values,
      nulls: page.levels.entries - values,
      bounds: encoded.bounds,
    });
    this.#numRows += numRows;
  }

  finish(): EncodedChunk {
    const { settings, arena } = this.#context;
    const dictionary = this.#values.finishDictionary(this.#scratch);
    const dictionaryPage = dictionary && this.#pageWriter.dictionaryPage(dictionary.entries, dictionary.count);
    const index = columnIndex(this.#leaf, this.#pages);
    return {
      metadata: this.#metadata(dictionaryPage),
      dictionaryPage: dictionaryPage?.bytes,
      dataPages: this.#pages.map((page) => page.bytes),
      firstRows: this.#pages.map((page) => page.firstRow),
      bloomFilter: this.#values.bloomFilter?.finish(settings.bloomFilterFpp, arena),
      columnIndex: index && encodeCompact(ColumnIndex, index),
    };
  }

  #metadata(dictionaryPage: StoredPage | undefined): EncodedChunk['metadata'] {
    const allPages: StoredPage[] = dictionaryPage ? [dictionaryPage, ...this.#pages] : this.#pages;
    const pageCounts = this.#dataPageCounts();
    if (dictionaryPage) pageCounts.unshift({ pageType: 'DICTIONARY_PAGE', encoding: 'PLAIN', count: 1 });
    return {
      type: this.#leaf.physical,
      encodings: [...new Set<Encoding>(['RLE', ...pageCounts.map(({ encoding }) => encoding)])],
      path: [...this.#leaf.path],
      codec: this.#context.settings.codec,
      numValues: this.#pages.reduce((sum, page) => sum + page.values + page.nulls, 0),
      uncompressedBytes: allPages.reduce((sum, page) => sum + page.uncompressedBytes, 0),
      compressedBytes: totalLength(allPages.map((page) => page.bytes)),
      statistics: chunkStatistics(this.#leaf, this.#pages),
      pageCounts,
    };
  }

  #dataPageCounts(): PageCount[] {
    const pageType = this.#context.settings.pageVersion === 1 ? 'DATA_PAGE' : 'DATA_PAGE_V2';
    const counts = new Map<Encoding, number>();
    for (const { encoding } of this.#pages) counts.set(encoding, (counts.get(encoding) ?? 0) + 1);
    return [...counts].map(([encoding, count]) => ({ pageType, encoding, count }));
  }
}
