// Where everything goes: each row group and its bloom filters, then all page indexes, then the footer.

import { createRequire } from 'node:module';
import { checkLimit } from '../../limits.ts';
import type { OutputFile } from '../../storage/storage.ts';
import { encodeCompact } from '../../thrift/compact.ts';
import { type ColumnChunk, type ColumnMetadata, FileMetadata, MAGIC, OffsetIndex, type RowGroup } from '../metadata.ts';
import type { EncodedChunk } from './chunk-writer.ts';
import type { EncodedRowGroup } from './row-group.ts';
import type { Layout } from './schema.ts';

/** A chunk's entry in the footer, which still lacks the places of these indexes. */
interface PlacedChunk {
  readonly entry: ColumnChunk & { metadata: ColumnMetadata };
  readonly columnIndex: Uint8Array | undefined;
  readonly offsetIndex: Uint8Array;
}

function writerName(): string {
  const { name, version } = createRequire(import.meta.url)('skep/package.json');
  return `${name} version ${version}`;
}

export class FileLayout {
  readonly #output: OutputFile;
  readonly #rowGroups: RowGroup[] = [];
  readonly #chunks: PlacedChunk[] = [];
  #unwritten: Uint8Array[] = [];
  #offset = 0;

  constructor(output: OutputFile) {
    this.#output = output;
    this.#place(Buffer.from(MAGIC));
  }

  async append({ numRows, chunks, arena }: EncodedRowGroup): Promise<void> {
    const fileOffset = this.#offset;
    const placed = chunks.map((chunk) => this.#placeChunk(chunk));
    const uncompressedBytes = chunks.reduce((sum, chunk) => sum + chunk.metadata.uncompressedBytes, 0);
    const columns = placed.map((chunk) => chunk.entry);
    this.#rowGroups.push({
      columns,
      uncompressedBytes,
      numRows,
      fileOffset,
      compressedBytes: this.#offset - fileOffset,
    });
    for (const [index, { bloomFilter }] of chunks.entries()) {
      this.#chunks.push(placed[index]);
      if (!bloomFilter) continue;
      Object.assign(columns[index].metadata, {
        bloomFilterOffset: this.#place(bloomFilter),
        bloomFilterBytes: bloomFilter.length,
      });
    }
    await this.#write();
    arena.release();
  }

  async finish({ elements, leaves }: Layout, keyValues: FileMetadata['keyValues']): Promise<void> {
    for (const { entry, columnIndex: index } of this.#chunks) {
      if (index) Object.assign(entry, { columnIndexOffset: this.#place(index), columnIndexBytes: index.length });
    }
    for (const { entry, offsetIndex: index } of this.#chunks) {
      Object.assign(entry, { offsetIndexOffset: this.#place(index), offsetIndexBytes: index.length });
    }
    const footer = encodeCompact(FileMetadata, {
      version: 1,
      schema: elements,
      numRows: this.#rowGroups.reduce((sum, group) => sum + group.numRows, 0),
      rowGroups: this.#rowGroups,
      keyValues,
      createdBy: writerName(),
      columnOrders: leaves.map(() => ({ typeDefined: {} })),
    });
    checkLimit('footerBytes', footer.length);
    const footerLength = Buffer.alloc(4);
    footerLength.writeUInt32LE(footer.length);
    for (const bytes of [footer, footerLength, Buffer.from(MAGIC)]) this.#place(bytes);
    await this.#write();
  }

  #placeChunk({ metadata, dictionaryPage, dataPages, firstRows, columnIndex }: EncodedChunk): PlacedChunk {
    const dictionaryPageOffset = dictionaryPage && this.#place(dictionaryPage);
    const pages = dataPages.map((page, index) => ({
      offset: this.#place(page),
      length: page.length,
      firstRow: firstRows[index],
    }));
    return {
      entry: { fileOffset: 0, metadata: { ...metadata, dictionaryPageOffset, dataPageOffset: pages[0].offset } },
      columnIndex,
      offsetIndex: encodeCompact(OffsetIndex, { pages }),
    };
  }

  /** Queues bytes for the file, and gives the offset that they will have. */
  #place(bytes: Uint8Array): number {
    this.#unwritten.push(bytes);
    this.#offset += bytes.length;
    return this.#offset - bytes.length;
  }

  #write(): Promise<void> {
    return this.#output.write(this.#unwritten.splice(0));
  }
}
