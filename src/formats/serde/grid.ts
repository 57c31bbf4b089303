// Finding lines and fields in one pass, where the lines are regular.

import type { Scratch } from '../kernels/scratch.ts';
import { textKernels } from '../kernels/text.ts';
import type { Spans } from '../values/spans.ts';

/** A grid takes up to four times its text's size, so longer text goes line by line. */
const MOST_TEXT_BYTES = 8 << 20;

/** Lines of `width` fields each. `lines` are the spans of the first field, and neighbouring spans share addresses. */
export interface Grid {
  readonly lines: Spans;
  readonly width: number;
}

/** Undefined unless every line ends in LF, has as many fields as the others, and lacks `escapeByte`. */
export function findGrid(
  text: Uint8Array,
  delimiter: number,
  escapeByte: number | undefined,
  scratch: Scratch,
): Grid | undefined {
  if (text.length > MOST_TEXT_BYTES) return undefined;
  const start = scratch.copyIn(text);
  const address = scratch.allocate((text.length + 1) * 4);
  const width = textKernels().findGrid(start, text.length, delimiter, escapeByte ?? -1, address);
  return width > 0 ? { lines: { address, stride: width * 4, count: textKernels().lastGridLines() }, width } : undefined;
}

export function gridColumn({ lines }: Grid, index: number): Spans {
  return { ...lines, address: lines.address + index * 4 };
}
