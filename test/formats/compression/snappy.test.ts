// Blocks built element by element, as other encoders make them, beside what each element plainly means.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { snappyCodec } from '../../../src/formats/compression/snappy.ts';

const varint = (number) => (number < 0x80 ? [number] : [(number & 0x7f) | 0x80, ...varint(number >>> 7)]);
const literalOf = (bytes) => [(bytes.length - 1) << 2, ...bytes];
const copyOf = (length, offset) =>
  length < 12
    ? [1 | ((length - 4) << 2) | ((offset >>> 8) << 5), offset & 0xff]
    : [2 | ((length - 1) << 2), offset & 0xff, offset >>> 8];

function blockOf(pairs) {
  const [elements, plain] = [[], []];
  for (const { literal, length, back } of pairs) {
    plain.push(...literal);
    const offset = Math.min(back, plain.length);
    elements.push(...literalOf(literal), ...copyOf(length, offset));
    for (let count = 0; count < length; count++) plain.push(plain.at(-offset));
  }
  return { block: Uint8Array.from([...varint(plain.length), ...elements]), plain };
}

const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 20 }, { arbitrary: rare, weight: 1 });
const pair = fc.record({
  literal: mostly(fc.uint8Array({ minLength: 1, maxLength: 9 }), fc.uint8Array({ minLength: 10, maxLength: 60 })),
  length: mostly(fc.integer({ min: 4, max: 8 }), fc.integer({ min: 9, max: 64 })),
  back: mostly(fc.integer({ min: 7, max: 24 }), fc.integer({ min: 1, max: 2000 })),
});

test('literals and near copies in turn, as numbers that count up give them, decode exactly', () => {
  const property = fc.property(fc.array(pair, { minLength: 1, maxLength: 400, size: 'max' }), (pairs) => {
    const { block, plain } = blockOf(pairs);
    expect(Buffer.compare(snappyCodec.decompress(block, plain.length), Uint8Array.from(plain))).toBe(0);
  });
  fc.assert(property, { numRuns: 100 });
});

const element = fc.oneof(
  fc.record({ literal: fc.uint8Array({ minLength: 1, maxLength: 60, size: 'max' }) }),
  fc.record({ literal: fc.uint8Array({ minLength: 1, maxLength: 4 }) }),
  fc.record({ length: fc.integer({ min: 4, max: 64 }), back: fc.integer({ min: 1, max: 2000 }) }),
  fc.record({ length: fc.integer({ min: 4, max: 11 }), back: fc.integer({ min: 12, max: 2000 }) }),
);

test('elements of every size, in any order, decode exactly, and no prefix of them passes for the whole', () => {
  const property = fc.property(fc.array(element, { maxLength: 1500, size: 'max' }), fc.nat(), (given, cut) => {
    const [elements, plain] = [[...literalOf([9])], [9]];
    for (const { literal = [], length = 0, back } of given) {
      const offset = Math.min(back, plain.length);
      elements.push(...(length > 0 ? copyOf(length, offset) : literalOf(literal)));
      plain.push(...literal);
      for (let count = 0; count < length; count++) plain.push(plain.at(-offset));
    }
    const block = Uint8Array.from([...varint(plain.length), ...elements]);
    expect(Buffer.compare(snappyCodec.decompress(block, plain.length), Uint8Array.from(plain))).toBe(0);
    const short = block.subarray(0, -1 - (cut % Math.min(40, elements.length)));
    expect(() => snappyCodec.decompress(short, plain.length)).toThrow(/damaged|holds more/);
  });
  fc.assert(property, { numRuns: 60 });
});

test('a near copy from before the start is damage', () => {
  const pairs = new Array(200).fill([...literalOf([1, 2]), ...copyOf(6, 8)]).flat();
  expect(() => snappyCodec.decompress(Uint8Array.from([...varint(1600), ...pairs]), 1600)).toThrow('damaged');
});
