import type { Arena } from '../../batch/arena.ts';
import { bitmapBytes } from '../../batch/bitmap.ts';
import type { Column } from '../../batch/column.ts';
import { isBytes } from '../../batch/types.ts';
import { corrupt } from '../../errors.ts';
import { heap } from '../../kernels/heap.ts';
import { HYBRID_STATE_BYTES, parquetReadKernels } from '../../kernels/parquet-read.ts';
import { Scratch } from '../../kernels/scratch.ts';
import type { Extent } from '../extent.ts';
import { bitWidth } from '../metadata.ts';
import { BytesReader } from './bytes-reader.ts';
import { finishColumn } from './finish.ts';
import { FixedReader } from './fixed-reader.ts';
import { type Decompress, entryCount, openDataPage, pageContents } from './page-data.ts';
import type { Page, PageStream } from './page-stream.ts';
import type { Leaf } from './schema.ts';
import type { ValueReader } from './value-reader.ts';
import { hasBitLevels, type Workspace } from './workspace.ts';

/** Repetition levels are decoded this far ahead, since only they tell where a row ends. */
const LOOKAHEAD_ENTRIES = 8192;

export function valueReaderOf(leaf: Leaf, workspace: Workspace, scratch: Scratch): ValueReader {
  return new (isBytes(leaf.decoded ?? leaf.type) ? BytesReader : FixedReader)(leaf, workspace, scratch);
}

function checked(matches: number): number {
  if (matches < 0) throw corrupt('the levels of a page are damaged or too few');
  return matches;
}

function readLevels(state: number, count: number, highest: number, target: number): number {
  return checked(parquetReadKernels().readLevels(state, count, highest, target));
}

/** Reads the rows of one column chunk in order. An entry is one pair of levels: a value, a null or an empty list. */
export class ChunkReader {
  readonly #leaf: Leaf;
  readonly #pages: PageStream;
  readonly #decompress: Decompress;
  readonly #workspace: Workspace;
  readonly #scratch = new Scratch();
  readonly #pageScratch = new Scratch();
  readonly #values: ValueReader;
  readonly #definitions = this.#scratch.allocate(HYBRID_STATE_BYTES);
  readonly #repetitions = this.#scratch.allocate(HYBRID_STATE_BYTES);
  readonly #lookaheadAddress: number;
  #lookahead: Extent = { at: 0, end: 0 };
  #hasDictionary = false;
  #entriesInChunk: number;
  #entriesInPage = 0;
  #gatheredEntries = 0;
  #gatheredValues = 0;

  constructor(leaf: Leaf, numValues: number, pages: PageStream, decompress: Decompress, workspace: Workspace) {
    this.#leaf = leaf;
    this.#entriesInChunk = numValues;
    this.#pages = pages;
    this.#decompress = decompress;
    this.#workspace = workspace;
    this.#values = valueReaderOf(leaf, workspace, this.#scratch);
    this.#lookaheadAddress = this.#scratch.allocate(leaf.listRepetition > 0 ? LOOKAHEAD_ENTRIES : 0);
  }

  /** The leaf's column for the next rows. Their levels stay in the workspace. */
  async read(rows: number, arena: Arena): Promise<Column> {
    await this.#gather(rows);
    this.#workspace.setLevels(this.#leaf, this.#gatheredEntries, this.#gatheredValues);
    const slots = this.#workspace.slots(this.#leaf, arena);
    if (slots.count !== this.#gatheredValues) throw corrupt('a page has levels that its column cannot have');
    return finishColumn(this.#values.toColumn(slots, arena), this.#leaf, arena);
  }

  /** Passes over rows, decoding at most `batchRows` at a time. At least one row must follow them. */
  async skip(rows: number, batchRows: number): Promise<void> {
    let left = rows;
    while (this.#leaf.listRepetition === 0 && left > 0 && left >= this.#entriesInPage) {
      left -= this.#entriesInPage;
      if (!(await this.#nextPage(left))) throw this.#tooFewRows();
    }
    for (; left > 0; left -= batchRows) await this.#gather(Math.min(left, batchRows));
  }

  /** Call this after the row group's last row. */
  checkEnd(): void {
    if (this.#entriesInPage > 0) throw corrupt('it has more rows than its row group');
  }

  async close(): Promise<void> {
    this.#scratch.free();
    this.#pageScratch.free();
    await this.#pages.close();
  }

  #tooFewRows(): Error {
    return corrupt('it has fewer rows than its row group');
  }

  async #gather(rows: number): Promise<void> {
    this.#values.clear();
    this.#gatheredEntries = 0;
    this.#gatheredValues = 0;
    const rowsMissing = await (this.#leaf.listRepetition === 0 ? this.#gatherFlat(rows) : this.#gatherRepeated(rows));
    if (rowsMissing > 0) throw this.#tooFewRows();
  }

  async #gatherFlat(rows: number): Promise<number> {
    while (this.#gatheredEntries < rows && (this.#entriesInPage > 0 || (await this.#nextPage()))) {
      this.#gatherEntries(Math.min(rows - this.#gatheredEntries, this.#entriesInPage));
    }
    return rows - this.#gatheredEntries;
  }

  /** A row may go on in the next page, so it ends only where another starts or the pages end. */
  async #gatherRepeated(rows: number): Promise<number> {
    const kernels = parquetReadKernels();
    let rowsLeft = rows;
    while (this.#entriesInPage > 0 || (await this.#nextPage())) {
      const ahead = this.#lookAhead();
      if (this.#gatheredEntries === 0 && heap.u8[ahead.at] !== 0) throw corrupt('it starts in the middle of a row');
      const entries = kernels.entriesOfRows(ahead.at, ahead.end - ahead.at, rowsLeft);
      rowsLeft -= kernels.rowsStarted();
      const target = this.#workspace.repetitions.extend(this.#gatheredEntries, entries);
      heap.u8.copyWithin(target, ahead.at, ahead.at + entries);
      ahead.at += entries;
      this.#gatherEntries(entries);
      if (ahead.at < ahead.end) break;
    }
    return rowsLeft;
  }

  #lookAhead(): Extent {
    if (this.#lookahead.at === this.#lookahead.end) {
      const count = Math.min(this.#entriesInPage, LOOKAHEAD_ENTRIES);
      readLevels(this.#repetitions, count, this.#leaf.listRepetition, this.#lookaheadAddress);
      this.#lookahead = { at: this.#lookaheadAddress, end: this.#lookaheadAddress + count };
    }
    return this.#lookahead;
  }

  #gatherEntries(count: number): void {
    const values = this.#readDefinitions(count);
    this.#values.gather(values);
    this.#gatheredEntries += count;
    this.#gatheredValues += values;
    this.#entriesInPage -= count;
  }

  /** Gives how many of the entries are values. */
  #readDefinitions(count: number): number {
    const { definition } = this.#leaf;
    const first = this.#gatheredEntries;
    if (definition === 0) return count;
    if (!hasBitLevels(this.#leaf))
      return readLevels(this.#definitions, count, definition, this.#workspace.definitions.extend(first, count));
    const bitmap = this.#workspace.bitmap.reserve(bitmapBytes(first + count), bitmapBytes(first));
    return checked(parquetReadKernels().readValidity(this.#definitions, count, bitmap, first));
  }

  /** Moves to the next data page, if there is one. It is not decoded if `entriesToSkip` covers all of it. */
  async #nextPage(entriesToSkip = 0): Promise<boolean> {
    while (this.#entriesInChunk > 0) {
      const page = await this.#pages.next();
      if (!page) break;
      if (page.header.type === 'DICTIONARY_PAGE') this.#loadDictionary(page);
      const count = entryCount(page);
      if (!count) continue;
      if (count > this.#entriesInChunk) throw corrupt('its pages hold more values than its metadata says');
      this.#entriesInChunk -= count;
      this.#entriesInPage = count;
      if (count > entriesToSkip) this.#openPage(page, count);
      return true;
    }
    return false;
  }

  #loadDictionary(page: Page): void {
    const { numValues = -1, encoding } = page.header.dictionary ?? {};
    if (this.#hasDictionary || this.#gatheredEntries > 0) throw corrupt('a dictionary page is out of place');
    if (numValues < 0 || (encoding !== 'PLAIN' && encoding !== 'PLAIN_DICTIONARY')) {
      throw corrupt('the header of a dictionary page is damaged');
    }
    this.#hasDictionary = true;
    const entries = pageContents(page, this.#decompress, this.#pageScratch);
    this.#values.loadDictionary(entries, numValues, this.#pageScratch);
  }

  #openPage(page: Page, count: number): void {
    const leaf = this.#leaf;
    const { startHybrid } = parquetReadKernels();
    this.#pageScratch.free();
    const { encoding, repetitions, definitions, values } = openDataPage(
      page,
      leaf,
      this.#decompress,
      this.#pageScratch,
    );
    startHybrid(this.#repetitions, repetitions.at, repetitions.end, bitWidth(leaf.listRepetition));
    startHybrid(this.#definitions, definitions.at, definitions.end, bitWidth(leaf.definition));
    this.#values.startPage(encoding, values, count, this.#pageScratch);
  }
}
