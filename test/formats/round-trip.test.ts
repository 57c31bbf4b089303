// One set of properties for every format.

import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Batch, batchFromRows, call, column, createWriter, literal, scalarAt } from '../../src/formats/index.ts';
import { arbitraryBatch, arbitrarySchema, scalarRows } from '../../src/testing/index.ts';
import { tempFolder } from '../support/folders.ts';
import { FORMATS, readBatches, writeBytes } from '../support/formats.ts';

const RUNS = Number(process.env.RUNS ?? 60);

describe.each(Object.entries(FORMATS))('%s', (_name, { options, codecs, kinds, scalars, mayRefuse }) => {
  const files = arbitrarySchema({ kinds }).chain((schema) =>
    fc.record({
      batches: fc.array(arbitraryBatch(schema, { maxRows: 25, scalars }), { maxLength: 3 }),
      options: fc.constantFrom(...codecs).map((compression) => ({ ...options, schema, compression })),
    }),
  );

  async function written({ batches, options }) {
    return writeBytes(batches, options).catch((error) => {
      fc.pre(!(mayRefuse && ['INVALID_VALUE', 'UNSUPPORTED'].includes(error.code)));
      throw error;
    });
  }

  test('reads back exactly what was written', async () => {
    await fc.assert(
      fc.asyncProperty(files, async (file) => {
        expect(scalarRows(await readBatches(await written(file), file.options))).toEqual(scalarRows(file.batches));
      }),
      { numRuns: RUNS },
    );
  });

  test('projects, filters and limits as a full scan would', async () => {
    await fc.assert(
      fc.asyncProperty(files, fc.nat(), fc.nat(), fc.nat(40), async (file, pick, keep, limit) => {
        const { fields } = file.options.schema;
        const [tested, kept] = [pick % fields.length, keep % fields.length];
        const where = call('isnotnull', [column(fields[tested].name, fields[tested].type)]);
        const found = await readBatches(await written(file), file.options, {
          columns: [fields[kept].name],
          where,
          limit,
        });
        const expected = scalarRows(file.batches).filter((row) => row[tested] !== null);
        expect(scalarRows(found)).toEqual(expected.slice(0, limit).map((row) => [row[kept]]));
      }),
      { numRuns: RUNS / 4 },
    );
  });

  test.skipIf(options.compressionType === 'record')(
    'keeps a large file whole and in order across threads',
    async () => {
      const [numBatches, batchRows] = [12, 20_000];
      const text = (id) => `${(id * 2654435761).toString(36)} `.repeat(10);
      const first = batchFromRows(Array.from({ length: batchRows }, (_, id) => ({ id, text: text(id) })));
      const shifted = (index) => ({
        ...first.columns[0],
        values: first.columns[0].values.map((id) => id + index * batchRows),
      });
      const batches = Array.from(
        { length: numBatches },
        (_, index) => new Batch(first.schema, [shifted(index), first.columns[1]]),
      );
      const all = { ...options, schema: first.schema, compression: 'none' };
      const path = join(tempFolder(), 'rows');
      const writer = await createWriter(path, { ...all, threads: 2 });
      await writer.write(batches);
      await writer.close();

      const where = call('>=', [column('id', { kind: 'int' }), literal({ kind: 'int' }, 7)]);
      const found = Batch.concat(await readBatches(path, all, { threads: 2, where }));
      expect(found.numRows).toBe(numBatches * batchRows - 7);
      expect(found.columns[0].values.every((id, row) => id === row + 7)).toBe(true);
      expect(Buffer.from(scalarAt(found.columns[1], found.numRows - 1)).toString()).toBe(text(batchRows - 1));
    },
  );
});
