import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openTableDirectory, tableSchema, upsertClauses } from '../../src/acid/index.ts';
import { call } from '../../src/formats/expression/build.ts';
import { int, TestTable } from './table.ts';

const small = (max) => fc.integer({ min: 0, max });
const row = fc.record({ id: small(30), name: fc.option(fc.string({ maxLength: 3 })), p: small(2) });
const rows = fc.array(row, { maxLength: 12 });
const some = fc.record({ modulus: fc.integer({ min: 1, max: 4 }), rest: small(1) });
const statement = fc.oneof(
  { weight: 3, arbitrary: fc.record({ kind: fc.constant('insert'), rows }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('overwrite'), rows }) },
  {
    weight: 2,
    arbitrary: fc.record({
      kind: fc.constant('upsert'),
      rows: fc.uniqueArray(row, { selector: ({ id }) => id, maxLength: 8 }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('update'), some, p: small(2) }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('delete'), some }) },
);
const step = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      statements: fc.array(statement, { minLength: 1, maxLength: 3 }),
      aborts: small(5).map((n) => n === 5),
    }),
  },
  { weight: 1, arbitrary: fc.record({ compaction: fc.constantFrom('minor', 'major', 'rebalance') }) },
);

const sorted = (list) => list.map(({ id, name, p }) => JSON.stringify([id, name, p])).sort();

function applyToModel(model, { kind, rows, some, p }, isPartitioned) {
  const matches = ({ id }) => id % some.modulus === some.rest;
  const find = (list, { id }) => list.find((other) => other.id === id);
  return {
    insert: () => [...model, ...rows],
    overwrite: () => [...model.filter((old) => isPartitioned && !rows.some((added) => added.p === old.p)), ...rows],
    upsert: () => [...model.map((old) => find(rows, old) ?? old), ...rows.filter((added) => !find(model, added))],
    update: () => model.map((old) => (matches(old) ? { ...old, id: old.id + 1, p } : old)),
    delete: () => model.filter((old) => !matches(old)),
  }[kind]();
}

function applyToTable(table, write, { kind, rows, some, p }) {
  const { snapshot, layout } = table;
  const id = table.column('id');
  const where = some && call('=', [call('%', [id, int(some.modulus)]), int(some.rest)]);
  const sourceSchema = tableSchema(layout);
  return {
    insert: () => write.insert(rows),
    overwrite: () => write.insert(rows, { overwrite: true }),
    upsert: () => write.merge(snapshot, { source: rows, sourceSchema, ...upsertClauses(layout, sourceSchema, ['id']) }),
    update: () => write.update(snapshot, { set: { id: call('+', [id, int(1)]), p: int(p) }, where }),
    delete: () => write.delete(snapshot, { where }),
  }[kind]();
}

async function expectFeedToLead(table, before, after) {
  const changes = await table.changes();
  const ofType = (...types) => changes.filter((change) => types.includes(change._change_type));
  expect(sorted([...before, ...ofType('insert', 'update_postimage')])).toEqual(
    sorted([...after, ...ofType('delete', 'update_preimage')]),
  );
  expect(ofType('update_preimage').length).toBe(ofType('update_postimage').length);
}

test('any history of writes and compactions matches a model, by records and by listing', async () => {
  const history = fc.asyncProperty(
    fc.boolean(),
    fc.constantFrom(undefined, 3),
    fc.array(step, { minLength: 4, maxLength: 10 }),
    async (isPartitioned, buckets, steps) => {
      const table = isPartitioned
        ? new TestTable('id INT, name STRING', { buckets, partitionBy: 'p INT' })
        : new TestTable('id INT, name STRING, p INT', { buckets });
      let model = [];
      for (const { statements, aborts, compaction } of steps) {
        if (compaction) {
          await table.compact(buckets && compaction === 'rebalance' ? 'major' : compaction, { buckets: 2 });
        } else {
          const write = table.begin();
          let pending = model;
          for (const next of statements) {
            await applyToTable(table, write, next);
            pending = applyToModel(pending, next, isPartitioned);
            expect(sorted(await table.rows({}, write.view(table.snapshot)))).toEqual(sorted(pending));
          }
          if (aborts) {
            await write.discard();
            continue;
          }
          await table.commit(write);
          await expectFeedToLead(table, model, pending);
          model = pending;
        }
        expect(sorted(await table.rows())).toEqual(sorted(model));
      }
      const directory = await openTableDirectory(table.layout.path, {
        assumeCommitted: true,
        schema: tableSchema(table.layout),
      });
      expect(sorted(await directory.scan().toArray())).toEqual(sorted(model));
    },
  );
  await fc.assert(history, { numRuns: 20 });
}, 300_000);
