import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { Batch } from '../../../src/formats/batch/batch.ts';
import { countValid } from '../../../src/formats/batch/bitmap.ts';
import { columnFromScalars, compareScalars, constantColumn } from '../../../src/formats/batch/scalar.ts';
import { TIMESTAMP } from '../../../src/formats/batch/types.ts';
import {
  arbitraryBatch,
  arbitraryScalar,
  arbitrarySchema,
  arbitraryType,
  scalarRows,
} from '../../../src/testing/index.ts';

const batches = (options) => arbitrarySchema().chain((schema) => arbitraryBatch(schema, { maxRows: 40, ...options }));
const runs = { numRuns: 60 };

describe('a batch', () => {
  test('gives the rows that are taken from it', () => {
    fc.assert(
      fc.property(batches({ minRows: 1 }), fc.array(fc.nat(), { maxLength: 50 }), (batch, picks) => {
        const rows = Int32Array.from(picks, (pick) => pick % batch.numRows);
        const all = scalarRows([batch]);
        expect(scalarRows([batch.take(rows)])).toEqual(Array.from(rows, (row) => all[row]));
      }),
      runs,
    );
  });

  test('slices as an array does', () => {
    fc.assert(
      fc.property(batches(), fc.nat(45), fc.nat(45), (batch, start, end) => {
        expect(scalarRows([batch.slice(start, end)])).toEqual(scalarRows([batch]).slice(start, end));
      }),
      runs,
    );
  });

  test('joins with others whatever their layouts', () => {
    const several = arbitrarySchema().chain((schema) =>
      fc.array(arbitraryBatch(schema, { maxRows: 20 }), { minLength: 1, maxLength: 4 }),
    );
    fc.assert(
      fc.property(several, (parts) => {
        expect(scalarRows([Batch.concat(parts)])).toEqual(scalarRows(parts));
      }),
      runs,
    );
  });

  test('has copies that survive the reuse of its memory', () => {
    fc.assert(
      fc.property(batches(), (source) => {
        const batch = Batch.concat([source]);
        const copies = [batch.copy(), batch.take(Int32Array.from({ length: batch.numRows }, (_, row) => row))];
        for (const slab of batch.arena.surrender()) new Uint8Array(slab).fill(0xa5);
        for (const copy of copies) expect(scalarRows([copy])).toEqual(scalarRows([source]));
      }),
      runs,
    );
  });

  test('refuses columns of unequal length', () => {
    const schema = { fields: ['a', 'b'].map((name) => ({ name, type: TIMESTAMP })) };
    const columns = [columnFromScalars(TIMESTAMP, [1n]), columnFromScalars(TIMESTAMP, [])];
    expect(() => new Batch(schema, columns)).toThrow(/all of one length/);
  });
});

test('a constant column repeats its value', () => {
  const typed = arbitraryType().chain((type) => fc.tuple(fc.constant(type), fc.option(arbitraryScalar(type))));
  fc.assert(
    fc.property(typed, fc.nat(20), ([type, scalar], length) => {
      const batch = new Batch({ fields: [{ name: 'a', type }] }, [constantColumn(type, scalar, length, new Arena())]);
      expect(scalarRows([batch])).toEqual(Array.from({ length }, () => [scalar]));
    }),
  );
});

test('a time before 1970 is stored as earlier seconds and positive nanoseconds', () => {
  expect([...columnFromScalars(TIMESTAMP, [-1n]).values]).toEqual([999_999_999n, -1n]);
});

test('scalars order by UTF-8 bytes, with NaN last', () => {
  expect(compareScalars(Buffer.from('\ufffd'), Buffer.from('\u{1d403}'))).toBe(-1);
  expect([Number.NaN, Infinity, -1].sort(compareScalars)).toEqual([-1, Infinity, Number.NaN]);
});

test('bits past the last row are not counted', () => {
  expect(countValid(Uint8Array.of(0b1011_0001, 0xff), 10)).toBe(6);
});

test('released memory is used again, once', () => {
  const first = new Arena();
  const { buffer } = first.bytes(300_000);
  first.release();
  first.release();
  expect(new Arena().bytes(300_000).buffer === buffer).toBe(true);
  expect(new Arena().bytes(300_000).buffer === buffer).toBe(false);
});
