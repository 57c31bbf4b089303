import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { columnFromScalars, scalarAt } from '../../../src/formats/batch/scalar.ts';
import { parseType } from '../../../src/formats/batch/type-text.ts';
import { childTypes, itemType, STRING } from '../../../src/formats/batch/types.ts';
import { castColumn } from '../../../src/formats/expression/cast.ts';
import { bucketHashes, bucketIds } from '../../../src/formats/keys/bucket-hash.ts';
import { arbitraryBatch, arbitrarySchema } from '../../../src/testing/index.ts';

const cases = readFileSync(new URL('../../../spec/cases/bucketing.tsv', import.meta.url), 'utf8')
  .trimEnd()
  .split('\n')
  .slice(1)
  .map((line) => line.split('\t'));

function scalarOf(type, json) {
  if (json === null) return null;
  if (type.kind === 'struct') return json.map((member, index) => scalarOf(childTypes(type)[index], member));
  if (Array.isArray(json)) return json.map((item) => scalarOf(itemType(type), item));
  return scalarAt(castColumn(columnFromScalars(STRING, [Buffer.from(json)]), type, new Arena(), 'strict'), 0);
}

test.each([1, 2])("version %i gives Hive's hashes and buckets", (version) => {
  const known = cases.filter((fields) => fields[1 + 2 * version] !== '-');
  expect(known.length).toBeGreaterThan(200);
  for (const [types, values, buckets, ...answers] of known) {
    const columns = types
      .split(';')
      .map(parseType)
      .map((type, index) => columnFromScalars(type, [scalarOf(type, JSON.parse(values)[index])]));
    const [hash] = bucketHashes(columns, version, new Arena());
    const [bucket] = bucketIds(columns, version, Number(buckets), new Arena());
    expect([hash, bucket], `${types} ${values}`).toEqual(answers.slice(2 * version - 2, 2 * version).map(Number));
  }
});

test("a row's hash depends on neither its batch nor its layout", () => {
  const batches = arbitrarySchema().chain((schema) => arbitraryBatch(schema, { maxRows: 20 }));
  fc.assert(
    fc.property(batches, fc.constantFrom(1, 2), ({ columns }, version) => {
      const alone = (row) => columns.map((column) => columnFromScalars(column.type, [scalarAt(column, row)]));
      const hashes = [...bucketHashes(columns, version, new Arena())];
      expect(hashes).toEqual(hashes.map((_, row) => bucketHashes(alone(row), version, new Arena())[0]));
    }),
  );
});
