// Cutting stripes into parts. It takes no I/O: row indexes are read by whichever thread gets the part.

import { PART_BYTES, type Part, type ReadRequest } from '../../files/format.ts';
import type { StripeInformation } from '../metadata.ts';
import { flattenTree } from '../types.ts';
import { projectTree, rowBytesOf } from './projection.ts';
import type { FileLayout } from './tail.ts';

/** Parts with less than this for each column, as stored, would mostly decompress the same chunks. */
const LEAST_STORED_PART_BYTES = 64 << 10;

/** A stripe, or consecutive row groups of one. Rows are counted from the start of the file. */
export interface OrcPart extends Part {
  readonly layout: FileLayout;
  readonly stripeIndex: number;
  readonly stripe: StripeInformation;
  readonly stripeFirstRow: number;
  readonly firstRow: number;
  readonly numRows: number;
  /** The same for the parts that one plan cut from one stripe, and for no others. */
  readonly stripeKey?: string;
}

/** The rows of a stripe at which its parts start. */
function partStarts(whole: OrcPart, request: ReadRequest, rowBytes: number): number[] {
  const { layout, stripe, numRows, stripeFirstRow } = whole;
  const stride = layout.rowIndexStride;
  if (stride === 0 || stripe.indexLength === 0) return [0];
  const { firstRow = 0, expectedRows, filter } = request;
  const starts = [Math.max(0, Math.floor((firstRow - stripeFirstRow) / stride)) * stride];
  if (expectedRows !== undefined && !filter) {
    const expectedEnd = Math.ceil((firstRow + expectedRows - stripeFirstRow) / stride) * stride;
    if (expectedEnd > starts[0] && expectedEnd < numRows && (expectedEnd - starts[0]) * rowBytes < PART_BYTES) {
      starts.push(expectedEnd);
    }
  }
  const rest = starts[starts.length - 1];
  const count = Math.min(
    Math.round(((numRows - rest) * rowBytes) / PART_BYTES),
    stripe.dataLength / (LEAST_STORED_PART_BYTES * Math.max(1, layout.root.children.length)),
  );
  const partRows = Math.ceil((numRows - rest) / Math.max(1, count) / stride) * stride;
  for (let row = rest + partRows; row < numRows; row += partRows) starts.push(row);
  return starts;
}

/** Cuts whole stripes of one file into parts of about PART_BYTES, from the request's first row on. */
export function cutStripes(layout: FileLayout, stripes: readonly OrcPart[], request: ReadRequest): OrcPart[] {
  const rowBytes = rowBytesOf(layout, flattenTree(projectTree(layout, request.schema)));
  const wantedShare = rowBytes / Math.max(1, rowBytesOf(layout, flattenTree(layout.root)));
  return stripes.flatMap((whole) => {
    const starts = partStarts(whole, request, rowBytes);
    const stripeKey = starts.length > 1 ? crypto.randomUUID() : undefined;
    return starts.map((start, at) => {
      const numRows = (starts[at + 1] ?? whole.numRows) - start;
      const bytes = Math.ceil((whole.bytes * wantedShare * numRows) / whole.numRows);
      return { ...whole, bytes, firstRow: whole.stripeFirstRow + start, numRows, stripeKey };
    });
  });
}
