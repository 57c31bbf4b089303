// Files past 4 GiB, made by moving a small file's data and metadata behind a hole.

import { expect, test } from 'vitest';
import { openFile } from '../../src/formats/index.ts';
import { FOOTER, POSTSCRIPT } from '../../src/formats/orc/metadata.ts';
import { readTail } from '../../src/formats/orc/read/tail.ts';
import { inputFromBytes } from '../../src/formats/storage/bytes.ts';
import { writeBytes } from '../support/formats.ts';
import { int32s, plainFile } from './parquet/hand-made.ts';

const HOLE_BYTES = 5 * 2 ** 30;

function behindHole(bytes) {
  const read = async (offset, length) => {
    expect(length).toBeLessThan(1 << 20);
    return Uint8Array.from({ length }, (_, at) => bytes[offset + at - HOLE_BYTES] ?? 0);
  };
  return { name: 'far', size: HOLE_BYTES + bytes.length, read };
}

async function farOrc() {
  const bytes = await writeBytes([{ x: 7 }], { format: 'orc', compression: 'none' });
  const { footer, postscript, stripeStatisticsRange: range } = await readTail(inputFromBytes(bytes));
  const stripes = footer.stripes.map((stripe) => ({ ...stripe, offset: stripe.offset + HOLE_BYTES }));
  const moved = FOOTER.encode({ ...footer, stripes });
  const end = POSTSCRIPT.encode({ ...postscript, footerLength: moved.length });
  return Buffer.concat([bytes.subarray(0, range.offset + range.length), moved, end, Buffer.of(end.length)]);
}

const farParquet = () => plainFile({ type: 'INT32' }, 1, int32s(7), { metadata: { dataPageOffset: HOLE_BYTES + 4 } });

test.each([
  ['orc', farOrc],
  ['parquet', farParquet],
])('%s is read in ranges at offsets past 32 bits', async (format, makeFile) => {
  const file = await openFile(behindHole(await makeFile()), { format });
  expect(await file.scan().toArray()).toEqual([{ x: 7 }]);
});
