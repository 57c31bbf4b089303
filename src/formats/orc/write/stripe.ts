// Encoding a stripe. It needs nothing from the rest of the file, so any thread can do it.

import { Arena } from '../../batch/arena.ts';
import type { Batch } from '../../batch/batch.ts';
import { structColumn } from '../../batch/column.ts';
import { totalLength } from '../../batch/concat.ts';
import type { Span } from '../../encode/dense.ts';
import { STRIPE_FOOTER, type Stream, type StripeInformation } from '../metadata.ts';
import type { ColumnStatistics } from '../statistics.ts';
import { type EncodedColumn, encodeColumn } from './column.ts';
import { Compressor } from './compressor.ts';
import { allRows, type GroupRows } from './nested-writers.ts';
import type { OrcSettings } from './options.ts';

/** Where a job finds `encodeStripe`. */
export const STRIPE_MODULE: string = import.meta.url;

/** With no row index, rows are still encoded this many at a time, so that they stay in the processor's cache. */
const UNINDEXED_GROUP_ROWS = 10_000;

/** A stripe that can be appended to any file with the same settings. */
export interface EncodedStripe {
  readonly chunks: readonly Uint8Array[];
  /** Holds the chunks. */
  readonly arena: Arena;
  readonly information: Omit<StripeInformation, 'offset'>;
  /** By column id. */
  readonly statistics: readonly ColumnStatistics[];
}

export interface StripeRows {
  readonly settings: OrcSettings;
  /** At least one row in all. */
  readonly batches: readonly Batch[];
}

function rowGroups({ settings, batches }: StripeRows): GroupRows[] {
  const groupRows = settings.rowIndexStride || UNINDEXED_GROUP_ROWS;
  const groups: Span[][] = [];
  let room = 0;
  for (const { numRows, columns } of batches) {
    const column = structColumn(settings.root.type, numRows, columns);
    for (let start = 0; start < numRows; ) {
      if (room === 0) {
        groups.push([]);
        room = groupRows;
      }
      const end = Math.min(start + room, numRows);
      groups[groups.length - 1].push({ column, start, end });
      room -= end - start;
      start = end;
    }
  }
  return groups.map(allRows);
}

function assemble(columns: readonly EncodedColumn[], compressor: Compressor): Omit<EncodedStripe, 'arena'> {
  const chunks: Uint8Array[] = [];
  const streams: Stream[] = [];
  const addSection = (section: 'indexStreams' | 'dataStreams'): number => {
    const firstStream = streams.length;
    for (const [column, encoded] of columns.entries()) {
      for (const stream of encoded[section]) {
        streams.push({ kind: stream.kind, column, length: totalLength(stream.chunks) });
        for (const chunk of stream.chunks) chunks.push(chunk);
      }
    }
    return totalLength(streams.slice(firstStream));
  };
  const indexLength = addSection('indexStreams');
  const dataLength = addSection('dataStreams');
  const encodings = columns.map((column) => column.encoding);
  const footer = compressor.chunks(STRIPE_FOOTER.encode({ streams, columns: encodings, writerTimezone: 'UTC' }));
  const statistics = columns.map((column) => column.statistics);
  const numberOfRows = statistics[0].numberOfValues as number;
  return {
    chunks: chunks.concat(footer),
    information: { indexLength, dataLength, footerLength: totalLength(footer), numberOfRows },
    statistics,
  };
}

/** Releases the batches. */
export async function encodeStripe(rows: StripeRows): Promise<EncodedStripe> {
  const { settings, batches } = rows;
  const arena = new Arena();
  try {
    const compressor = await Compressor.load(settings, arena);
    const columns: EncodedColumn[] = [];
    encodeColumn(settings.root, rowGroups(rows), { settings, compressor, columns });
    return { ...assemble(columns, compressor), arena };
  } finally {
    for (const batch of batches) batch.release();
  }
}
