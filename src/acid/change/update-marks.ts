// A delete event does not say whether an update made it. So a commit that updated rows keeps marks beside its files,
// which name the rows that it deleted outright. Most commits have none, and their marks take a few bytes.

import { deflateSync, inflateSync } from 'node:zlib';
import { asBuffer, asWords } from '../../formats/batch/column.ts';
import type { RowKey } from '../layout/table.ts';
import { pagesOf, RowSetBuilder } from '../rows/row-set.ts';
import { type RowsByPartition, withoutEmpty } from './located-rows.ts';

type StoredMarks = [partition: string, pages: [key: RowKey, base64Bits: string][]][];

export function encodeUpdateMarks(deletedOutright: RowsByPartition): Uint8Array {
  const stored: StoredMarks = Array.from(deletedOutright, ([partition, rows]) => [
    partition,
    Array.from(pagesOf(rows), ([key, words]) => [key, asBuffer(words).toString('base64')]),
  ]);
  return deflateSync(JSON.stringify(stored));
}

export function decodeUpdateMarks(marks: Uint8Array): RowsByPartition {
  const stored: StoredMarks = JSON.parse(inflateSync(marks).toString());
  const wordsOf = (bits: string): Int32Array => asWords(new Uint8Array(Buffer.from(bits, 'base64')));
  return withoutEmpty(
    stored.map(([partition, pages]) => [
      partition,
      new RowSetBuilder().addPages(pages.map(([key, bits]) => [key, wordsOf(bits)])).build(),
    ]),
  );
}
