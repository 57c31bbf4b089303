import fc from 'fast-check';
import { expect, test } from 'vitest';
import { groupPages, RowSetBuilder, stretchesOf, unionOf } from '../../src/acid/rows/row-set.ts';

const keys = fc.array(fc.tuple(fc.nat(2), fc.nat(2), fc.nat(200_000)), { minLength: 1 });
const listed = (set) =>
  [...stretchesOf(set)].flatMap(([[write, field, first], rows]) =>
    Array.from(rows, (row) => [write, field, first + row]),
  );
const distinct = (rows) =>
  [...new Map<string, number[]>(rows.map((row) => [row.join(), row])).values()].sort(
    (a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2],
  );

function setOf(rows) {
  const builder = new RowSetBuilder();
  for (const [write, field, row] of rows) builder.add(write, field, row);
  return builder.build();
}

test('a union has each row once, in order, and its groups share them out', () => {
  const property = fc.property(fc.array(keys, { minLength: 1 }), (lists) => {
    const union = unionOf(lists.map(setOf));
    const rows = distinct(lists.flat());
    expect(listed(union)).toEqual(rows);
    const groups = groupPages(union, (_, field) => field % 2);
    for (const rest of [0, 1]) {
      expect(groups.has(rest) ? listed(groups.get(rest)) : []).toEqual(rows.filter(([, field]) => field % 2 === rest));
    }
  });
  fc.assert(property, { seed: 1 });
});

test('key columns give the same set as single rows, and tell whether a row came twice', () => {
  const longs = (values) => new Int32Array(BigInt64Array.from(values, BigInt).buffer);
  const near = (...starts) => fc.tuple(fc.constantFrom(...starts), fc.nat(3)).map(([start, more]) => start + more);
  const key = fc.tuple(fc.constantFrom(1, 1, 2, 2 ** 32 + 1), fc.nat(1), near(0, 30, 4094, 2 ** 31, 2 ** 32));
  const property = fc.property(fc.array(key, { minLength: 1, maxLength: 25 }), fc.nat(25), (rows, cut) => {
    const [writes, fields, ids] = [0, 1, 2].map((part) => rows.map((row) => row[part]));
    const columns = [longs(writes), Int32Array.from(fields), longs(ids)];
    const builder = new RowSetBuilder();
    const middle = Math.min(cut, rows.length);
    const areNew = [builder.addKeys(columns, 0, middle), builder.addKeys(columns, middle, rows.length)];
    expect(listed(builder.build())).toEqual(distinct(rows));
    expect(areNew.every(Boolean)).toBe(distinct(rows).length === rows.length);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
