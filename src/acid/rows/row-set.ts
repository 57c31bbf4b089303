// Sets of row identities, as bitmaps. Row ids are dense, so a set takes about a bit for each row of the files it touches.

import { groupBy, sumOf } from '../../formats/group.ts';
import { sharedMemory } from '../../formats/workers/shared-memory.ts';
import { compareKeys, type RowKey } from '../layout/table.ts';
import { readLong } from './identities.ts';

export const PAGE_ROWS = 4096;
const PAGE_WORDS = PAGE_ROWS / 32;
const STRETCH_ROWS = 16 * PAGE_ROWS;
const stretchRows = new Int32Array(STRETCH_ROWS);

/** Plain data in shared memory, so that every thread of a scan uses the one copy. */
export interface RowSet {
  /** Three numbers a page, in order: the key of its first row, whose row id is a multiple of PAGE_ROWS. */
  readonly pageKeys: Float64Array;
  /** A bit for each row of each page. */
  readonly words: Int32Array;
}

function blankSet(pages: number): RowSet {
  const memory = sharedMemory(pages * (3 * 8 + PAGE_ROWS / 8));
  const pageKeys = new Float64Array(memory, 0, 3 * pages);
  return { pageKeys, words: new Int32Array(memory, pageKeys.byteLength) };
}

function pageStart(rowId: number): number {
  return Math.floor(rowId / PAGE_ROWS) * PAGE_ROWS;
}

function pageCount(set: RowSet): number {
  return set.pageKeys.length / 3;
}

function comparePage({ pageKeys }: RowSet, page: number, writeId: number, bucketField: number, rowId: number): number {
  return pageKeys[3 * page] - writeId || pageKeys[3 * page + 1] - bucketField || pageKeys[3 * page + 2] - rowId;
}

/** The first page that holds the given row or later ones. */
function seekPage(set: RowSet, writeId: number, bucketField: number, rowId: number): number {
  let low = 0;
  for (let high = pageCount(set); low < high; ) {
    const middle = (low + high) >>> 1;
    if (comparePage(set, middle, writeId, bucketField, pageStart(rowId)) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Writes `shift + bit` to `rows`, from `at` on, for each set bit from `from` up to `to`. Gives the new end. */
function listBits(words: Int32Array, from: number, to: number, shift: number, rows: Int32Array, at: number): number {
  let end = at;
  for (let index = from >>> 5; index << 5 < to; index++) {
    for (let word = words[index]; word !== 0; word &= word - 1) {
      const bit = (index << 5) + 31 - Math.clz32(word & -word);
      if (bit >= from && bit < to) rows[end++] = shift + bit;
    }
  }
  return end;
}

/** The pages in order, each as its first key and its bits. */
export function* pagesOf(set: RowSet): Generator<[RowKey, Int32Array]> {
  const { pageKeys, words } = set;
  for (let page = 0; page < pageCount(set); page++) {
    const key: RowKey = [pageKeys[3 * page], pageKeys[3 * page + 1], pageKeys[3 * page + 2]];
    yield [key, words.subarray(page * PAGE_WORDS, (page + 1) * PAGE_WORDS)];
  }
}

/** All rows in order, many pages at a time: a key, and how far each row's id lies past that key's. */
export function* stretchesOf(set: RowSet): Generator<[RowKey, Int32Array]> {
  for (let page = 0; page < pageCount(set); ) {
    const [writeId, bucketField, rowId] = set.pageKeys.subarray(3 * page);
    const key: RowKey = [writeId, bucketField, rowId];
    yield [key, stretchRows.slice(0, listMembers(set, 0, STRETCH_ROWS, key, stretchRows, 0))];
    page = seekPage(set, writeId, bucketField, rowId + STRETCH_ROWS);
  }
}

/** False only if the set has no row from `first` to `last`. */
export function mayTouch(set: RowSet, first: RowKey, last: RowKey): boolean {
  const page = seekPage(set, ...first);
  return page < pageCount(set) && comparePage(set, page, ...last) <= 0;
}

/** Lists, from `at` on, the positions of those rows of a run that are in the set. Gives the list's new end. */
export function listMembers(
  set: RowSet,
  start: number,
  count: number,
  key: RowKey,
  rows: Int32Array,
  at: number,
): number {
  const [writeId, bucketField, rowId] = key;
  let end = at;
  for (let page = seekPage(set, writeId, bucketField, rowId); page < pageCount(set); page++) {
    if (comparePage(set, page, writeId, bucketField, rowId + count) >= 0) break;
    const pageBit = page * PAGE_ROWS;
    const runBit = pageBit + rowId - set.pageKeys[3 * page + 2];
    const to = Math.min(runBit + count, pageBit + PAGE_ROWS);
    end = listBits(set.words, Math.max(runBit, pageBit), to, start - runBit, rows, end);
  }
  return end;
}

export function sharesRow(a: RowSet, b: RowSet): boolean {
  for (const [key, words] of pagesOf(a)) {
    const page = seekPage(b, ...key);
    const isSamePage = page < pageCount(b) && comparePage(b, page, ...key) === 0;
    if (isSamePage && words.some((word, index) => word & b.words[page * PAGE_WORDS + index])) return true;
  }
  return false;
}

/** Finds a value for each page of row ids. Rows come in runs, so the latest page is kept at hand. */
export class PageTable<Page> {
  /** By write id and bucket field, and then by first row id. */
  readonly #byWriter = new Map<string, Map<number, [RowKey, Page]>>();
  readonly #newPage: () => Page;
  #ofLatestWriter = new Map<number, [RowKey, Page]>();
  #latest: [RowKey, Page] | undefined;

  constructor(newPage: () => Page) {
    this.#newPage = newPage;
  }

  pageOf(writeId: number, bucketField: number, rowId: number): Page {
    const key = this.#latest?.[0];
    const isSameWriter = key !== undefined && key[0] === writeId && key[1] === bucketField;
    if (isSameWriter && key[2] === pageStart(rowId)) return (this.#latest as [RowKey, Page])[1];
    if (!isSameWriter) this.#turnToWriter(`${writeId},${bucketField}`);
    return this.#turnToPage([writeId, bucketField, pageStart(rowId)]);
  }

  sorted(): [RowKey, Page][] {
    const pages = [...this.#byWriter.values()].flatMap((ofWriter) => [...ofWriter.values()]);
    return pages.sort((a, b) => compareKeys(a[0], b[0]));
  }

  #turnToWriter(name: string): void {
    this.#ofLatestWriter = this.#byWriter.get(name) ?? new Map();
    this.#byWriter.set(name, this.#ofLatestWriter);
  }

  #turnToPage(key: RowKey): Page {
    this.#latest = this.#ofLatestWriter.get(key[2]) ?? [key, this.#newPage()];
    this.#ofLatestWriter.set(key[2], this.#latest);
    return this.#latest[1];
  }
}

export class RowSetBuilder {
  /** The bits of all pages, in the order in which they were met. */
  #words = new Int32Array(PAGE_WORDS);
  #usedWords = 0;
  /** Where each page starts in them. */
  readonly #pages = new PageTable(() => this.#addPage());

  /** Whether the row is new to the set. */
  add(writeId: number, bucketField: number, rowId: number): boolean {
    const bit = rowId & (PAGE_ROWS - 1);
    const index = this.#pages.pageOf(writeId, bucketField, rowId) + (bit >>> 5);
    const before = this.#words[index];
    this.#words[index] |= 1 << (bit & 31);
    return this.#words[index] !== before;
  }

  /** The same for rows `start` up to `end` of key columns. Whether all are new. */
  addKeys(keys: readonly Int32Array[], start: number, end: number): boolean {
    const [writeIds, bucketFields, rowIds] = keys;
    let seenBits = 0;
    for (let row = start; row < end; ) {
      const page = this.#pages.pageOf(readLong(writeIds, row), bucketFields[row], readLong(rowIds, row));
      const pageEnd = endOfPage(writeIds, bucketFields, rowIds, row, end);
      seenBits |= setBits(this.#words, page, rowIds, row, pageEnd);
      row = pageEnd;
    }
    return seenBits === 0;
  }

  addPages(pages: Iterable<[RowKey, Int32Array]>): this {
    for (const [key, added] of pages) {
      const usedWords = this.#usedWords;
      const start = this.#pages.pageOf(key[0], key[1], key[2]);
      if (start === usedWords) this.#words.set(added, start);
      else addBits(this.#words, start, added);
    }
    return this;
  }

  removePages(set: RowSet): void {
    for (const [key, removed] of pagesOf(set)) {
      const start = this.#pages.pageOf(...key);
      for (let index = 0; index < PAGE_WORDS; index++) this.#words[start + index] &= ~removed[index];
    }
  }

  /** Undefined if it has no rows. */
  build(): RowSet | undefined {
    const pages = this.#pages.sorted().filter((page) => hasBits(this.#words, page[1]));
    if (pages.length === 0) return undefined;
    const { pageKeys, words } = blankSet(pages.length);
    pages.forEach(([key, start], page) => {
      pageKeys.set(key, 3 * page);
      words.set(this.#words.subarray(start, start + PAGE_WORDS), page * PAGE_WORDS);
    });
    return { pageKeys, words };
  }

  #addPage(): number {
    if (this.#usedWords === this.#words.length) {
      const grown = new Int32Array(2 * this.#usedWords);
      grown.set(this.#words);
      this.#words = grown;
    }
    this.#usedWords += PAGE_WORDS;
    return this.#usedWords - PAGE_WORDS;
  }
}

/** The first row after `start` that lies in another page. These loops stand alone, since V8 compiles small ones sooner. */
function endOfPage(writeIds: Int32Array, fields: Int32Array, rowIds: Int32Array, start: number, end: number): number {
  const first = 2 * start;
  let row = start + 1;
  for (let at = 2 * row; row < end; row++, at += 2) {
    const otherWriter = (writeIds[at] ^ writeIds[first]) | (writeIds[at + 1] ^ writeIds[first + 1]);
    const otherPage = ((rowIds[at] ^ rowIds[first]) & -PAGE_ROWS) | (rowIds[at + 1] ^ rowIds[first + 1]);
    if ((otherWriter | otherPage | (fields[row] ^ fields[start])) !== 0) break;
  }
  return row;
}

/** Gives 0 if none of the bits was set before. */
function setBits(words: Int32Array, page: number, rowIds: Int32Array, start: number, end: number): number {
  let seenBits = 0;
  for (let row = start; row < end; row++) {
    const bit = rowIds[2 * row] & (PAGE_ROWS - 1);
    seenBits |= words[page + (bit >>> 5)] & (1 << bit);
    words[page + (bit >>> 5)] |= 1 << bit;
  }
  return seenBits;
}

function addBits(words: Int32Array, start: number, added: Int32Array, from = 0): void {
  for (let index = 0; index < PAGE_WORDS; index++) words[start + index] |= added[from + index];
}

function hasBits(words: Int32Array, start: number): boolean {
  for (let index = start; index < start + PAGE_WORDS; index++) if (words[index] !== 0) return true;
  return false;
}

/** The keys of the pages that any of the sets has, in order. */
function mergedKeys(sets: readonly RowSet[]): Float64Array {
  if (sets.length === 1) return sets[0].pageKeys;
  const half = sets.length >>> 1;
  const [a, b] = [mergedKeys(sets.slice(0, half)), mergedKeys(sets.slice(half))];
  const merged = new Float64Array(a.length + b.length);
  let end = 0;
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const order = i === a.length ? 1 : j === b.length ? -1 : a[i] - b[j] || a[i + 1] - b[j + 1] || a[i + 2] - b[j + 2];
    for (let part = 0; part < 3; part++) merged[end++] = order <= 0 ? a[i + part] : b[j + part];
    if (order <= 0) i += 3;
    if (order >= 0) j += 3;
  }
  return merged.subarray(0, end);
}

function addSet(union: RowSet, set: RowSet): void {
  const { pageKeys } = set;
  for (let page = 0, place = 0; page < pageCount(set); page++, place++) {
    const writeId = pageKeys[3 * page];
    const bucketField = pageKeys[3 * page + 1];
    const rowId = pageKeys[3 * page + 2];
    if (comparePage(union, place, writeId, bucketField, rowId) !== 0)
      place = seekPage(union, writeId, bucketField, rowId);
    addBits(union.words, place * PAGE_WORDS, set.words, page * PAGE_WORDS);
  }
}

export function unionOf(sets: readonly (RowSet | undefined)[]): RowSet | undefined {
  const present = sets.filter((set) => set !== undefined);
  if (present.length < 2) return present[0];
  const keys = mergedKeys(present);
  const union = blankSet(keys.length / 3);
  union.pageKeys.set(keys);
  for (const set of present) addSet(union, set);
  return union;
}

/** Shares out the pages by what `groupOf` says of the write id and bucket field that they have. */
export function groupPages<Group>(
  set: RowSet,
  groupOf: (writeId: number, bucketField: number) => Group,
): Map<Group, RowSet> {
  const runs: { group: Group; start: number; end: number }[] = [];
  for (let start = 0; start < pageCount(set); start = runs[runs.length - 1].end) {
    const [writeId, bucketField] = set.pageKeys.subarray(3 * start);
    runs.push({ group: groupOf(writeId, bucketField), start, end: seekPage(set, writeId, bucketField + 1, 0) });
  }
  const groups = new Map<Group, RowSet>();
  for (const [group, inside] of groupBy(runs, (run) => run.group)) {
    const part = blankSet(sumOf(inside, ({ start, end }) => end - start));
    let page = 0;
    for (const { start, end } of inside) {
      part.pageKeys.set(set.pageKeys.subarray(3 * start, 3 * end), 3 * page);
      part.words.set(set.words.subarray(start * PAGE_WORDS, end * PAGE_WORDS), page * PAGE_WORDS);
      page += end - start;
    }
    groups.set(group, part);
  }
  return groups;
}

/** The rows of the pages whose key passes the test. */
export function filterPages(set: RowSet, keep: (key: RowKey) => boolean): RowSet | undefined {
  return new RowSetBuilder().addPages([...pagesOf(set)].filter(([key]) => keep(key))).build();
}
