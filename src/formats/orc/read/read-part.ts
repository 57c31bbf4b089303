import { Arena } from '../../batch/arena.ts';
import type { Batch } from '../../batch/batch.ts';
import { batchRowsOf, type ReadRequest } from '../../files/format.ts';
import { readRanges } from '../../storage/ranges.ts';
import type { InputFile } from '../../storage/storage.ts';
import type { StripeInformation } from '../metadata.ts';
import { flattenTree, type TypeNode } from '../types.ts';
import type { OrcPart } from './plan.ts';
import { projectTree, rowBytesOf } from './projection.ts';
import { chooseRowGroups } from './row-groups.ts';
import type { RowSelector } from './selector.ts';
import type { RowRange } from './span.ts';
import { SpanReader, type Wanted } from './span-reader.ts';
import { Stripe } from './stripe.ts';

/** A stripe up to this size is fetched in one request, since each further one would cost more than its bytes. */
const SMALL_STRIPE_BYTES = 32 << 10;

/** A thread often reads several parts of one stripe in a row. They then share its indexes and dictionaries. */
let latestStripe: { readonly key: string; readonly stripe: WeakRef<Stripe> } | undefined;

async function withSmallStripe(file: InputFile, stripe: StripeInformation): Promise<InputFile> {
  const length = stripe.indexLength + stripe.dataLength + stripe.footerLength;
  if (length > SMALL_STRIPE_BYTES) return file;
  const bytes = await file.read(stripe.offset, length);
  return {
    name: file.name,
    size: file.size,
    read: async (offset, count) => bytes.subarray(offset - stripe.offset, offset - stripe.offset + count),
    async close() {},
  };
}

async function stripeOf(file: InputFile, { layout, stripe: information, stripeKey: key }: OrcPart): Promise<Stripe> {
  const known = key !== undefined && key === latestStripe?.key ? latestStripe.stripe.deref() : undefined;
  const stripe = known ?? (await Stripe.open(file, layout, information));
  if (key !== undefined) latestStripe = { key, stripe: new WeakRef(stripe) };
  return stripe;
}

function batchRowsFor(stripe: Stripe, nodes: readonly TypeNode[]): number {
  // The stripe's own size catches rows that are far wider than the file's average.
  const storedBytes = nodes.reduce((sum, { id }) => sum + stripe.storedBytes(id), 0);
  const rowBytes = Math.max(rowBytesOf(stripe.layout, nodes), storedBytes / stripe.numRows);
  return batchRowsOf(rowBytes, nodes.length);
}

/** Splits rows into batches of about one size. */
function* pieces({ start, end }: RowRange, mostRows: number): Generator<RowRange> {
  const rows = Math.ceil((end - start) / Math.ceil((end - start) / mostRows));
  for (let row = start; row < end; row += rows) yield { start: row, end: Math.min(end, row + rows) };
}

/** A reader for each range or, if the row index is missing or does not fit the streams, one that starts at the top. */
function openSpans(stripe: Stripe, ranges: readonly RowRange[], wanted: Wanted): SpanReader[] {
  const readers = ranges.map((rows) => new SpanReader(stripe, rows, wanted));
  if (readers.every((reader) => reader.fitsIndex)) return readers;
  const whole = new SpanReader(stripe, { start: 0, end: stripe.numRows }, wanted);
  return ranges.map(() => whole);
}

async function fetchStreams(file: InputFile, readers: readonly SpanReader[], arena: Arena): Promise<void> {
  const streams = [...new Set(readers)].flatMap((reader) => reader.streams).filter(({ slice }) => slice.length > 0);
  const slices = streams.map((stream) => stream.slice);
  for (const [at, bytes] of (await readRanges(file, slices, arena)).entries()) streams[at].stored = bytes;
}

/**
 * Reads the row groups of a part that may pass the request's filter. With a selector, a batch holds only the rows that
 * it chose, which may be none, and has a `firstRow` only if it chose them all.
 */
export async function* readOrcPart(
  input: InputFile,
  part: OrcPart,
  { schema, filter }: ReadRequest,
  selector?: RowSelector,
): AsyncGenerator<Batch> {
  const { layout, stripeFirstRow } = part;
  const tree = projectTree(layout, schema);
  const selection = selector && { selector, tree: projectTree(layout, selector.schema) };
  const nodes = flattenTree(tree, selection && flattenTree(selection.tree));
  const file = await withSmallStripe(input, part.stripe);
  const stripe = await stripeOf(file, part);
  const start = part.firstRow - stripeFirstRow;
  const ranges = await chooseRowGroups(file, stripe, { start, end: start + part.numRows }, filter);
  if (ranges.some((rows) => rows.end - rows.start < stripe.numRows)) {
    const ids = nodes.map((node) => node.id);
    await stripe.loadRowIndexes(file, ids);
  }

  const readers = openSpans(stripe, ranges, { schema, tree, selection });
  const batchRows = batchRowsFor(stripe, nodes);
  const arena = new Arena();
  try {
    await fetchStreams(file, readers, arena);
    for (const [at, reader] of readers.entries()) {
      const position = reader === readers[at - 1] ? ranges[at - 1].end : reader.rows.start;
      for (const rows of pieces({ start: position, end: ranges[at].start }, batchRows))
        reader.skip(rows.end - rows.start);
      for (const rows of pieces(ranges[at], batchRows))
        yield reader.read(rows.end - rows.start, stripeFirstRow + rows.start);
      if (reader !== readers[at + 1]) reader.scratch.free();
    }
  } finally {
    for (const reader of readers) reader.scratch.free();
    arena.release();
  }
}
