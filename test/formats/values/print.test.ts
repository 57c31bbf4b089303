import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { parseSchema } from '../../../src/formats/batch/type-text.ts';
import { batchFromRows } from '../../../src/formats/rows/from-rows.ts';
import { printRows } from '../../../src/formats/values/print.ts';

const print = (schema, rows) =>
  Buffer.from(printRows(batchFromRows(rows, parseSchema(schema)), new Arena())).toString();

test('top-level values are raw, padded and at full scale', () => {
  const rows = [{ s: 'a"\\', c: 'ñ', d: '1.5' }, {}];
  expect(print('s STRING, c CHAR(3), d DECIMAL(4,2)', rows)).toBe('a"\\\tñ  \t1.50\nNULL\tNULL\tNULL\n');
});

test('nested values have bare numeric keys, short decimals and tagged unions', () => {
  const schema = 'm MAP<INT,ARRAY<DECIMAL(5,2)>>, s STRUCT<d:DATE,c:CHAR(2)>, u UNIONTYPE<INT,STRING>';
  const rows = [
    { m: new Map([[1, ['100', '0', '1.5', null]]]), s: { d: '2020-01-02', c: 'a' }, u: { tag: 1, value: 'x' } },
    { m: new Map(), s: {}, u: { tag: 0, value: null } },
  ];
  expect(print(schema, rows)).toBe(
    '{1:[100,0,1.5,null]}\t{"d":"2020-01-02","c":"a "}\t{1:"x"}\n{}\t{"d":null,"c":null}\t{0:null}\n',
  );
});

test('arrays of strings print as JSON.stringify prints them', () => {
  const text = fc.oneof(fc.string({ unit: 'binary-ascii' }), fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(fc.array(fc.array(fc.option(text))), (arrays) => {
      const rows = arrays.map((a) => ({ a }));
      expect(print('a ARRAY<STRING>', rows)).toBe(arrays.map((a) => `${JSON.stringify(a)}\n`).join(''));
    }),
  );
});
