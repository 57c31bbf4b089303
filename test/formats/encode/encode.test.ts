import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { columnFromScalars, compareScalars, scalarAt } from '../../../src/formats/batch/scalar.ts';
import { takeColumn } from '../../../src/formats/batch/take.ts';
import { BINARY, DOUBLE, FLOAT } from '../../../src/formats/batch/types.ts';
import { bytesBounds, codedBounds, fixedBounds } from '../../../src/formats/encode/bounds.ts';
import { gatherBytes, gatherFixed, gatherValidity } from '../../../src/formats/encode/dense.ts';
import { DictionaryBuilder } from '../../../src/formats/encode/dictionary.ts';
import { heap } from '../../../src/formats/kernels/heap.ts';
import { heapBytes, withScratch } from '../../../src/formats/kernels/scratch.ts';
import { arbitraryBatch, arbitraryType } from '../../../src/testing/index.ts';

/** Parts of a few columns of one type. */
const arbitrarySpans = (type) =>
  fc.array(
    fc.tuple(arbitraryBatch({ fields: [{ name: 'c', type }] }), fc.nat(20)).map(([{ columns, numRows }, start]) => ({
      column: columns[0],
      start: Math.min(start, numRows),
      end: numRows,
    })),
    { minLength: 1, maxLength: 3 },
  );

/** Byte strings that differ late, or only in their length. */
const similarSpans = fc
  .array(fc.tuple(fc.constantFrom(0, 7, 15, 30, 31, 70), fc.array(fc.constantFrom(0, 1, 255), { maxLength: 11 })), {
    size: 'large',
    maxLength: 300,
  })
  .map((parts) => parts.map(([prefix, rest]) => Uint8Array.from([...Array(prefix).fill(1), ...rest])))
  .map((values) => [{ column: columnFromScalars(BINARY, values), start: 0, end: values.length }]);
const repeatedSpans = similarSpans.map(([{ column, end }]) => {
  const rows = Int32Array.from({ length: end && 1500 }, (_, i) => (i * 7) % end);
  return [{ column: takeColumn(column, rows, new Arena()), start: 0, end: rows.length }];
});
const byteSpans = fc.oneof(arbitrarySpans(BINARY), similarSpans, repeatedSpans);

const valuesOf = (spans) =>
  spans
    .flatMap(({ column, start, end }) => Array.from({ length: end - start }, (_, i) => scalarAt(column, start + i)))
    .filter((value) => value !== null);

function boundsOf(values) {
  const sorted = values.toSorted(compareScalars);
  return sorted.length === 0 ? undefined : { min: sorted[0], max: sorted.at(-1) };
}

test('the bounds of fixed-width values are those of the rows that are not null', () => {
  const kinds = ['boolean', 'tinyint', 'smallint', 'int', 'bigint', 'decimal', 'timestamp'];
  const property = fc.property(arbitraryType({ kinds }).chain(arbitrarySpans), (spans) =>
    withScratch((scratch) => {
      const validity = gatherValidity(spans, scratch);
      const bounds = fixedBounds(spans[0].column.type, gatherFixed(spans, validity, scratch), validity.count);
      expect(bounds).toEqual(boundsOf(valuesOf(spans)));
    }),
  );
  fc.assert(property);
});

test.each([FLOAT, DOUBLE])('$kind bounds leave NaN out, and put -0 before 0', (type) => {
  const special = fc.constantFrom(0, -0, 1.5, -2, Number.NaN, -Number.NaN, Infinity, -Infinity);
  const property = fc.property(fc.array(special, { minLength: 1, maxLength: 9 }), (values) =>
    withScratch((scratch) => {
      const numbers = values.filter((value) => !Number.isNaN(value));
      const [min, max] = [Math.min, Math.max].map((pick) => (numbers.length > 0 ? pick(...numbers) : Number.NaN));
      const address = scratch.copyIn(columnFromScalars(type, values).values);
      expect(fixedBounds(type, address, values.length)).toEqual({ min, max, hasNaN: numbers.length < values.length });
    }),
  );
  fc.assert(property, { numRuns: 500 });
});

test('the bounds of byte strings are those of the rows that are not null', () => {
  const property = fc.property(byteSpans, (spans) =>
    withScratch((scratch) => {
      expect(bytesBounds(gatherBytes(spans, gatherValidity(spans, scratch), scratch))).toEqual(
        boundsOf(valuesOf(spans)),
      );
    }),
  );
  fc.assert(property, { numRuns: 120 });
});

test('a dictionary numbers the distinct values in the order first seen', () => {
  const property = fc.property(byteSpans, (spans) =>
    withScratch((scratch) => {
      const values = valuesOf(spans);
      const codes = scratch.allocate(4 * values.length);
      const builder = new DictionaryBuilder(scratch);
      builder.add(spans, codes);
      const { offsets, data, count } = builder.entries;
      const ends = heap.i32.subarray(offsets / 4);
      const entries = Array.from({ length: count }, (_, i) => heapBytes(data + ends[i], ends[i + 1] - ends[i]).join());
      expect(entries).toEqual([...new Set(values.map(String))]);
      expect(values.map((_, row) => entries[heap.i32[codes / 4 + row]])).toEqual(values.map(String));
      const half = values.length >>> 1;
      expect(codedBounds(builder.entries, codes + 4 * half, values.length - half)).toEqual(
        boundsOf(values.slice(half)),
      );
    }),
  );
  fc.assert(property);
});
