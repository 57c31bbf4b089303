import { expect, test } from 'vitest';
import { OPTION_TYPES } from '../../src/catalog/api/argument-types.ts';
import { fails, ids, is, rows, sorted, stock, warehouseWith } from './support.ts';

const where = is('id', 1);

test('a call that is not understood whole is refused, and changes no row', async () => {
  const { warehouse, table } = await stock({ schema: 'id INT', partitionBy: 'n INT' });
  await table.insert(rows(1, 2));
  const mistakes = [
    [() => table.delete('id = 1'), "takes an object of options, not 'id = 1'"],
    [() => table.delete({ id: 1 }), "no option 'id'"],
    [() => table.delete({ where: null }), 'a condition is text'],
    [() => table.delete({ where: { id: 1 } }), 'a condition is text'],
    [() => table.delete({ where: (row) => row.id === 1 }), 'a condition is text'],
    [() => table.update({ set: { id: 0 }, were: where }), "did you mean 'where'"],
    [() => table.update({ set: { id: undefined }, where }), 'column id is given no value'],
    [() => table.update(), 'an update takes an object'],
    [() => table.merge(rows(1), { on: where, whenMatched: [{ if: where, delete: true }] }), "no option 'if'"],
    [() => table.merge(rows(1), { on: where, whenMatched: { delete: true } }), 'whenMatched is an array'],
    [() => table.merge(rows(1), { on: where, whenNotMatched: [{ delete: true }] }), "no option 'delete'"],
    [() => table.upsert(rows(1), { keys: 'id' }), "did you mean 'key'"],
    [() => table.upsert(rows(1), {}), 'key is a column'],
    [() => table.overwrite(rows(3), { partitions: { n: 1 } }), "did you mean 'partition'"],
    [() => table.truncate(1), 'a partition is given as'],
    [() => table.restore(), 'a version is'],
    [() => table.alter({ column: 'id BIGINT' }), "did you mean 'columns'"],
    [async () => table.scan({ asof: 0 }), "did you mean 'asOf'"],
    [async () => table.scan({ where: 5 }), 'a condition is text'],
    [async () => table.changes(), 'a change feed takes an object'],
    [() => warehouse.createTable('u', { schema: 'id INT', partitionedBy: 'n INT' }), "did you mean 'partitionBy'"],
  ];
  for (const [mistake, advice] of mistakes) await fails(mistake(), 'INVALID_ARGUMENT', advice);
  expect([await sorted(table), (await table.history()).length]).toEqual([rows(1, 2), 2]);
});

const WRONG_VALUES = [undefined, null, 7.5, true, [null], { x: null }, () => {}];

/** What each call does with each wrong value, if that is neither to work nor to fail with INVALID_ARGUMENT. */
async function otherFailures(calls, values = WRONG_VALUES) {
  const failures = [];
  for (const call of calls) {
    for (const value of values) {
      const error = await (async () => void (await call(value)))().catch((thrown) => thrown);
      const isRefusal = error?.code === 'INVALID_ARGUMENT' || /no (partition )?column/.test(error?.message);
      if (error && !isRefusal) failures.push(`${call} with ${JSON.stringify(value)}: ${error}`);
    }
  }
  return failures;
}

test('an argument of the wrong type is refused as such', async () => {
  const { warehouse, table } = await stock({ schema: 'id INT', partitionBy: 'n INT' });
  await table.insert(rows(1));
  const tx = await warehouse.begin();
  const each = (target, names, ...before) =>
    names.split(' ').map((name) => Object.assign((value) => target[name](...before, value), { toString: () => name }));
  const calls = [
    ...each(warehouse, 'describeDatabase createDatabase alterDatabase dropDatabase tableNames hasTable openTable'),
    ...each(warehouse, 'createTable adoptTable renameTable dropTable undropTable statement transaction'),
    ...each(warehouse, 'abortTransactions check backup checkRemovable'),
    ...each(warehouse, 'createDatabase alterDatabase createTable adoptTable dropDatabase', 'u'),
    ...each(warehouse, 'renameTable', 't'),
    ...each(warehouse.upkeep, 'runUntil'),
    ...each(tx, 'openTable createTable statement'),
    ...each(table, 'scan asOf load update merge upsert ingest alter partitions addPartitions dropPartitions'),
    ...each(table, 'renamePartition repairPartitions compact restore changes follow truncate'),
    ...each(table, 'insert overwrite merge upsert addPartitions dropPartitions', []),
    ...each(table, 'renamePartition', { n: 0 }),
    ...each(table.ingest(), 'lastSequence'),
    ...each(table.ingest(), 'append', []),
    (path) => warehouseWith({ path: path ?? null }),
  ];
  expect(await otherFailures(calls)).toEqual([]);
  const writes = [...each(table, 'insert overwrite'), ...each(table.ingest(), 'append')];
  expect(await otherFailures(writes, [undefined, null, 7, 'text', { id: 1 }])).toEqual([]);
  await fails(warehouse.transaction(), 'INVALID_ARGUMENT', 'the work to do is a function');
  await fails(warehouse.dropTable('t', { purge: 'no' }), 'INVALID_ARGUMENT', "'purge' is true or false, not 'no'");
});

test('so is an option of the wrong type', async () => {
  const { warehouse, table } = await stock();
  let count = 0;
  const takers = {
    'a warehouse': (options) => warehouseWith({ path: warehouse.path, ...options }),
    'a new database': (options) => warehouse.createDatabase(`d${count++}`, options),
    'a new table': (options) => warehouse.createTable(`t${count++}`, { schema: 'id INT', ...options }),
    'a change to a table': (options) => table.alter(options),
    'a scan': (options) => table.scan(options).toArray(),
    'a change feed': (options) => table.changes({ from: 0, ...options }).toArray(),
    'an update': (options) => table.update({ set: { n: 1 }, ...options }),
    'an upsert': (options) => table.upsert(rows(1), { key: 'id', ...options }),
    'a merge': (options) => table.merge([], { whenMatched: [{ delete: true }], ...options }),
    'a compaction': (options) => table.compact('minor', options),
  };
  const calls = Object.entries(takers).flatMap(([call, take]) =>
    Object.keys(OPTION_TYPES[call]).map((name) =>
      Object.assign((value) => take({ [name]: value }), { toString: () => `${name} of ${call}` }),
    ),
  );
  expect(await otherFailures(calls, [null, [null], { x: 1 }])).toEqual([]);
});

test.each([
  ['inserts', (table, input) => table.insert(input)],
  ['upserts', (table, input) => table.upsert(input, { key: 'id' })],
])('a statement that %s from a generator is not run again on what is left of it', async (_, write) => {
  const { warehouse, table } = await stock();
  const input = rows(1).values();
  let runs = 0;
  const statement = warehouse.statement(async (scope) => {
    await write(await scope.openTable('t'), input);
    if (runs++ === 0) await table.truncate();
  });
  await fails(statement, 'CONFLICT');
});

test('a producer cannot pass an append that failed, since its repeat would then count as delivered', async () => {
  const { table } = await stock();
  const ingest = table.ingest();
  const send = (sequence, sent = rows(sequence)) => ingest.append(sent, { producerId: 'p', sequence });
  await fails(send(1, [{ id: 'x' }]), 'INVALID_VALUE');
  await fails(send(2), 'INVALID_ARGUMENT', 'send 1 again');
  await ingest.append(rows(9), { producerId: 'other', sequence: 5 });
  await Promise.all([send(1), send(2)]);
  await fails(send(3, [{ id: 'x' }]), 'INVALID_VALUE');
  await Promise.all([send(3, []), send(4)]);
  expect(await ids(table)).toEqual([1, 2, 4, 9]);
});
