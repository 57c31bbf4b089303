// A table of every type, for other readers to search. Row `n` is made from the number `2 * n`, so that the values made
// from odd numbers lie within a row group's bounds but are not in it.

import { batchFromRows } from '../../../../src/formats/rows/from-rows.ts';
import { times } from './files.ts';

export const ROWS = 6000;
export const OPTIONS = { rowIndexStride: 500, stripeRows: 2500, bloomFilterColumns: '*', bloomFilterFpp: 0.0001 };

const iso = (millis) => new Date(millis).toISOString();

/** Each value is also the text that Hive prints for it. */
export const SEARCHED = [
  { type: 'SMALLINT', value: (n) => n - 6000 },
  { type: 'INT', value: (n) => -1000 * n },
  { type: 'BIGINT', value: (n) => BigInt(n - 6000) * 1_000_000_000_000_007n },
  { type: 'FLOAT', value: (n) => n + 0.5 },
  { type: 'DOUBLE', value: (n) => n - 3000.25 },
  { type: 'DECIMAL(12,2)', value: (n) => `${n - 5000}.50` },
  { type: 'DECIMAL(38,4)', value: (n) => `${n + 1}${'0'.repeat(25)}.0000` },
  { type: 'STRING', value: (n) => `é${100_000 + n}` },
  { type: 'VARCHAR(9)', value: (n) => `v${100_000 + n - (n % 10) + (n % 2)}` },
  { type: 'CHAR(9)', value: (n) => `é${100_000 + n}  ` },
  { type: 'DATE', value: (n) => iso((n - 6000) * 86_400_000).slice(0, 10) },
  {
    type: 'TIMESTAMP',
    value: (n) =>
      `${iso((n - 6000) * 61_000)
        .slice(0, 19)
        .replace('T', ' ')}.${n % 4 ? '25' : '123456789'}`,
  },
];

const OTHERS = [
  { type: 'BOOLEAN', value: (n) => n % 3 === 0, text: String },
  { type: 'TINYINT', value: (n) => (n % 256) - 128, text: String },
  { type: 'BINARY', value: (n) => Buffer.from(`b${n}`), text: String },
  { type: 'ARRAY<INT>', value: (n) => times(n % 5, (i) => (i === 2 ? null : n + i)), text: JSON.stringify },
  { type: 'MAP<STRING,INT>', value: (n) => ({ [`k${n % 3}`]: n }), text: JSON.stringify },
  { type: 'STRUCT<a:INT,b:BOOLEAN>', value: (n) => ({ a: n % 3 ? n : null, b: n % 5 === 0 }), text: JSON.stringify },
  {
    type: 'UNIONTYPE<INT,STRING>',
    value: (n) => (n % 3 ? { tag: 0, value: n } : { tag: 1, value: `u${n}` }),
    text: ({ tag, value }) => `{${tag}:${JSON.stringify(value)}}`,
  },
];

const COLUMNS = [...SEARCHED, ...OTHERS];
export const SCHEMA = `${COLUMNS.map(({ type }, index) => `c${index} ${type}`).join(', ')}, id INT`;

export const valueAt = (row, index) => (row % 23 === index ? null : COLUMNS[index].value(2 * row));

export const hiveLine = (row) =>
  [
    ...COLUMNS.map(({ text = String }, index) => (valueAt(row, index) === null ? 'NULL' : text(valueAt(row, index)))),
    row,
  ].join('\t');

export const wideBatch = () =>
  batchFromRows(
    times(ROWS, (row) => ({
      ...Object.fromEntries(COLUMNS.map((_, index) => [`c${index}`, valueAt(row, index)])),
      id: row,
    })),
    SCHEMA,
  );

/** In the first, a middle and the last row group, and null in no column. */
export const SOUGHT_ROWS = [22, 3219, 5979];
