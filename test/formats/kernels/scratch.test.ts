import fc from 'fast-check';
import { expect, test } from 'vitest';
import { heap } from '../../../src/formats/kernels/heap.ts';
import { heapBytes, Scratch, withScratch } from '../../../src/formats/kernels/scratch.ts';

test('live allocations never overlap, and survive growth', () => {
  const steps = fc.array(fc.record({ bytes: fc.nat(3 << 20), free: fc.option(fc.nat(), { freq: 2 }) }), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(steps, (list) =>
      withScratch((scratch) => {
        const live = [];
        for (const [mark, { bytes, free }] of list.entries()) {
          if (free !== null && live.length > 0) scratch.freeOne(live.splice(free % live.length, 1)[0].address);
          live.push({ mark, bytes, address: scratch.copyIn(new Uint8Array(bytes).fill(mark)) });
        }
        return live.every(({ mark, bytes, address }) => Buffer.alloc(bytes, mark).equals(heapBytes(address, bytes)));
      }),
    ),
    { numRuns: 20 },
  );
});

test('freed neighbours join, so the memory stops growing', () => {
  withScratch((scratch) => Array.from({ length: 200 }, () => scratch.allocate(1 << 20)));
  const size = heap.u8.length;
  withScratch((scratch) => scratch.allocate(190 << 20));
  expect(heap.u8.length).toBe(size);
});

test('an absurd size is refused before anything is allocated', () => {
  expect(() => new Scratch().allocate(2 ** 40)).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' }));
  expect(() => new Scratch().allocate(-1)).toThrow(expect.objectContaining({ code: 'CORRUPT_FILE' }));
});
