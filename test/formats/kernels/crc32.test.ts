import { createHash } from 'node:crypto';
import { crc32 as zlibCrc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { crc32 } from '../../../src/formats/binary/crc32.ts';
import { heapBytes, withScratch } from '../../../src/formats/kernels/scratch.ts';

const noise = createHash('shake128', { outputLength: 400_000 }).update('bee').digest();
const nearEdge = fc.tuple(fc.constantFrom(8192, 131_072, 139_264), fc.integer({ min: -40, max: 40 }));
const anyLength = fc.oneof(
  fc.nat(390_000),
  nearEdge.map(([edge, distance]) => edge + distance),
);

test("it is zlib's, for any length, place and sum before", () => {
  const property = fc.property(anyLength, fc.nat(70), fc.nat(2 ** 32 - 1), (length, start, before) => {
    const bytes = noise.subarray(start, start + length);
    expect(crc32(bytes, before)).toBe(zlibCrc32(bytes, before));
  });
  fc.assert(property, { numRuns: 400 });
});

test("it reads shared memory and the kernels' own, and changes neither", () => {
  const shared = new Uint8Array(new SharedArrayBuffer(noise.length));
  shared.set(noise);
  withScratch((scratch) => {
    for (const bytes of [shared, heapBytes(scratch.copyIn(noise), noise.length)]) {
      expect([crc32(bytes), Buffer.compare(bytes, noise)]).toEqual([zlibCrc32(noise), 0]);
    }
  });
});
