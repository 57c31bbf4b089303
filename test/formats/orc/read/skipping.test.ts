import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { Batch } from '../../../../src/formats/batch/batch.ts';
import { bytesColumn, fixedColumn } from '../../../../src/formats/batch/column.ts';
import { scalarAt } from '../../../../src/formats/batch/scalar.ts';
import { parseSchema } from '../../../../src/formats/batch/type-text.ts';
import { isNested } from '../../../../src/formats/batch/types.ts';
import { call, column, field, literal } from '../../../../src/formats/expression/build.ts';
import { selectRows } from '../../../../src/formats/expression/evaluate.ts';
import { PART_BYTES } from '../../../../src/formats/files/format.ts';
import { orcFormat } from '../../../../src/formats/orc/format.ts';
import { readOrcPart } from '../../../../src/formats/orc/read/read-part.ts';
import { openOrc } from '../../../../src/formats/orc/read/reader.ts';
import { inputFromBytes } from '../../../../src/formats/storage/bytes.ts';
import { arbitraryBatch, arbitrarySchema, checkBatch, scalarRows } from '../../../../src/testing/index.ts';
import { checkedBatches, condition, open, scalarsOf, watched, written } from './files.ts';

describe.each(['none', 'snappy'])('a file with compression %s', (compression) => {
  const noise = (i) => Math.imul(i, 0x9e3779b1) >> 1;
  const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, key: noise(id), s: { a: id % 7, b: Math.sin(id) } }));
  const schema = parseSchema('id INT, key INT, s STRUCT<a:INT,b:DOUBLE>');
  let bytes = new Uint8Array();
  beforeAll(async () => {
    const layout = { stripeRows: 50_000, rowIndexStride: 2000, compressionBlockBytes: 4096 };
    bytes = await written(rows, { schema, compression, ...layout, bloomFilterColumns: 'key', bloomFilterFpp: 0.001 });
  });

  test('rows that fail the filter are not copied out', async () => {
    const file = inputFromBytes(bytes);
    const request = { schema, filter: condition(schema, 's.a', '=', 3) };
    let numRows = 0;
    for (const part of await (await openOrc(file)).plan(request)) {
      for await (const batch of orcFormat.readPart(file, part, request)) numRows += batch.numRows;
    }
    expect(numRows).toBe(rows.filter(({ s }) => s.a === 3).length);
  });

  test.each([
    ['a nested field', { columns: ['s.a'] }, rows.map(({ s }) => ({ s: { a: s.a } })), 0.06],
    ['a filter that the file rules out', { where: condition(schema, 'id', '<', 0) }, [], 0],
    ['a filter that one row group passes', { where: condition(schema, 'id', '=', 70_000) }, [rows[70_000]], 0.07],
    ['a filter on a bloom filter', { where: condition(schema, 'key', '=', noise(31_000)) }, [rows[31_000]], 0.25],
    ['a seek', { offset: 61_234, limit: 2 }, rows.slice(61_234, 61_236), 0.07],
  ])('few bytes are fetched for %s', async (_, options, expected, share) => {
    const watch = await watched(bytes);
    expect(JSON.stringify(await watch.file.scan(options).toArray())).toBe(JSON.stringify(expected));
    expect(watch.bytes).toBeLessThanOrEqual(share * bytes.length);
  });
});

test('columns named _col0, _col1 pair with a schema by position, in filters too', async () => {
  const rows = [1, 2, 3].map((n) => ({ _col0: n, _col1: { a: -n, b: 10 * n } }));
  const bytes = await written(rows, { schema: '_col0 INT, _col1 STRUCT<a:INT,b:INT>', rowIndexStride: 1 });
  const file = await open(bytes, { schema: 'id INT, s STRUCT<b:INT>' });
  expect(await scalarsOf(file, { where: condition(file.schema, 's.b', '=', 20) })).toEqual([[2, [20]]]);
});

test('a seek crosses row groups in which a struct, and so its boolean, is all null', async () => {
  const rows = Array.from({ length: 40 }, (_, i) => ({
    s: i < 13 || i > 30 ? null : { b: i % 4 ? i % 3 === 0 : null },
  }));
  const file = await open(await written(rows, { schema: 's STRUCT<b:BOOLEAN>', rowIndexStride: 5 }));
  for (const offset of rows.keys()) expect(await file.scan({ offset }).toArray()).toEqual(rows.slice(offset));
  expect(await scalarsOf(file, { where: condition(file.schema, 's.b', 'isnull') })).toHaveLength(26);
});

test('a big stripe is read in even parts', async () => {
  const [numRows, width] = [100_000, 1300];
  const schema = parseSchema('id INT, text BINARY');
  const ids = Int32Array.from({ length: numRows }, (_, row) => row);
  const offsets = Int32Array.from({ length: numRows + 1 }, (_, row) => row * width);
  const data = Buffer.alloc(numRows * width);
  for (const row of ids) data.writeInt32LE(row, row * width);
  const columns = [fixedColumn(schema.fields[0].type, ids), bytesColumn(schema.fields[1].type, offsets, data)];
  const file = inputFromBytes(await written(new Batch(schema, columns), { schema, stripeSizeBytes: 1 << 30 }));
  const reader = await openOrc(file);
  const parts = await reader.plan({ schema });
  expect([reader.footer.stripes.length, parts.length]).toEqual([1, Math.round(data.length / PART_BYTES)]);

  let next = 0;
  for (const part of parts) {
    for await (const batch of readOrcPart(file, part, { schema })) {
      expect([batch.firstRow, batch.columns[0].values[0]]).toEqual([next, next]);
      expect(Buffer.compare(batch.columns[1].data, data.subarray(next * width, (next + batch.numRows) * width))).toBe(
        0,
      );
      next += batch.numRows;
      batch.release();
    }
  }
  expect(next).toBe(numRows);
});

const files = arbitrarySchema().chain((schema) =>
  fc.record({
    batch: arbitraryBatch(schema, { minRows: 1, maxRows: 150 }),
    options: fc.record({
      compression: fc.constantFrom('none', 'snappy', 'zlib', 'lz4', 'zstd'),
      compressionBlockBytes: fc.constantFrom(128, 1 << 16),
      stripeRows: fc.constantFrom(40, 1000),
      rowIndexStride: fc.constantFrom(1, 3, 11, 64),
      dictionaryThreshold: fc.constantFrom(0, 1),
      bloomFilterColumns: fc.constantFrom('', '*'),
    }),
  }),
);

/** The columns and struct fields that can be compared, each with its values. */
function comparable(expression, values) {
  if (!isNested(expression.type)) return [{ expression, values }];
  return (expression.type.fields ?? []).flatMap(({ name }, at) =>
    comparable(field(expression, name), values.children[at]),
  );
}

function filterOn(batch, [operator, subjectIndex, row]) {
  const subjects = batch.schema.fields.flatMap(({ name, type }, at) =>
    comparable(column(name, type), batch.columns[at]),
  );
  if (subjects.length === 0) return literal({ kind: 'boolean' }, true);
  const { expression, values } = subjects[subjectIndex % subjects.length];
  const value = literal(expression.type, scalarAt(values, row % batch.numRows));
  return call(operator, operator.startsWith('is') ? [expression] : [expression, value]);
}

test('a filtered scan from any offset equals a full scan, then filtered', async () => {
  const comparison = fc.tuple(
    fc.constantFrom('=', '<', '<=', '>', '>=', '<>', 'isnull', 'isnotnull'),
    fc.nat(),
    fc.nat(),
  );
  const filters = fc.tuple(
    comparison,
    comparison,
    fc.constantFrom('and', 'or'),
    fc.boolean(),
    fc.constantFrom(0, 0, 7, 45),
  );
  await fc.assert(
    fc.asyncProperty(files, fc.array(filters, { minLength: 3, maxLength: 3 }), async ({ batch, options }, cases) => {
      const file = await open(await written(batch, { schema: batch.schema, ...options }));
      const all = Batch.concat(await checkedBatches(file));
      for (const [first, second, joiner, negated, offset] of cases) {
        const joined = call(joiner, [filterOn(all, first), filterOn(all, second)]);
        const where = negated ? call('not', [joined]) : joined;
        const rest = all.slice(offset);
        expect(await scalarsOf(file, { where, offset })).toEqual(scalarRows([rest.take(selectRows(where, rest))]));
      }
    }),
  );
});

test('a selector gives exactly the rows that it chose', async () => {
  const choices = fc.tuple(fc.constantFrom('keep', 'drop'), fc.constantFrom(1, 2, 3, 70), fc.nat(2));
  await fc.assert(
    fc.asyncProperty(files, choices, async ({ batch, options }, [verb, step, probedColumns]) => {
      const bytes = await written(batch, { schema: batch.schema, ...options });
      const all = await scalarsOf(await open(bytes));
      const file = inputFromBytes(bytes);
      const reader = await openOrc(file);
      const selector = {
        schema: { fields: reader.schema.fields.slice(0, probedColumns) },
        select(probe) {
          const expected = all.slice(probe.firstRow, probe.firstRow + probe.numRows);
          expect(scalarRows([probe])).toEqual(expected.map((row) => row.slice(0, probedColumns)));
          return { [verb]: Int32Array.from(expected.keys()).filter((row) => (probe.firstRow + row) % step === 0) };
        },
      };
      const batches = [];
      for (const part of await reader.plan(reader)) {
        for await (const chosen of readOrcPart(file, part, reader, selector)) batches.push(chosen);
      }
      for (const chosen of batches) checkBatch(chosen);
      expect(scalarRows(batches)).toEqual(all.filter((_, row) => (row % step === 0) === (verb === 'keep')));
    }),
    { numRuns: 60 },
  );
});
