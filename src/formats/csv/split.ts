// Records and fields as RFC 4180 has them.

import { Arena } from '../batch/arena.ts';
import { asBuffer } from '../batch/column.ts';
import { STRING } from '../batch/types.ts';
import { copyOut, type Scratch, withScratch } from '../kernels/scratch.ts';
import { textKernels } from '../kernels/text.ts';
import { checkLimit } from '../limits.ts';
import { columnToValues } from '../rows/to-rows.ts';
import { parseSpans } from '../serde/span-columns.ts';
import { bytesBeforeOpenRecord, type Framing, findRecords, LINES } from '../text/framing.ts';
import { allocateSpans, type ByteRanges, loadSpans, type Spans, spansOfField } from '../values/spans.ts';
import { QUOTE } from './options.ts';

export interface Dialect {
  readonly delimiter: number;
  /** Spaces after a delimiter belong to it. */
  readonly skipsSpaces: boolean;
  readonly nullText: string;
}

const NO_ESCAPE = -1;

/** A quoted field may hold line ends. Records with nothing but delimiters and blanks are left out. */
export function csvFraming(delimiter: number): Framing {
  const split = (block: Uint8Array, arena: Arena): ByteRanges => {
    textKernels().setQuoting(delimiter, QUOTE, NO_ESCAPE);
    return findRecords(block, arena, textKernels().findCsvRecords);
  };
  const wholeBytes = (bytes: Uint8Array, arena: Arena): number => {
    const lines = bytes.subarray(0, LINES.wholeBytes(bytes, arena));
    return asBuffer(lines).includes(QUOTE) ? bytesBeforeOpenRecord(split(lines, arena)) : lines.length;
  };
  return { split, wholeBytes, isLines: true };
}

/** The first `width` fields, and each record's count of them, which is -1 if it leaves a quote open. */
export function splitFields(
  records: ByteRanges,
  dialect: Dialect,
  width: number,
  scratch: Scratch,
): { fields: Spans[]; counts: Int32Array } {
  const { address, stride, count } = loadSpans(records, null, scratch);
  const fields = allocateSpans(count * width, scratch);
  const counts = scratch.allocate(count * 4);
  const nullText = Buffer.from(dialect.nullText);
  textKernels().setNullMarker(scratch.copyIn(nullText), nullText.length);
  textKernels().setQuoting(dialect.delimiter, QUOTE, NO_ESCAPE);
  textKernels().splitCsv(address, stride, count, width, dialect.skipsSpaces, fields.address, counts);
  return {
    fields: Array.from({ length: width }, (_, index) => spansOfField(fields, index, width)),
    counts: copyOut(counts, new Int32Array(count)),
  };
}

/** Each record's number of fields, up to its last one that is not empty. */
export function countFields(records: ByteRanges, dialect: Dialect): Int32Array {
  return withScratch((scratch) => splitFields(records, dialect, 0, scratch).counts);
}

/** The text of the first `width` fields, by column. */
export function readCells(records: ByteRanges, dialect: Dialect, width: number): (string | null)[][] {
  checkLimit('columns', width);
  return withScratch((scratch) => {
    const parsing = { syntax: { flags: 0 }, scratch, arena: new Arena() };
    const { fields } = splitFields(records, dialect, width, scratch);
    return fields.map((spans) => columnToValues(parseSpans(spans, STRING, parsing).column) as (string | null)[]);
  });
}
