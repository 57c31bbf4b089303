import { expect, test } from 'vitest';
import { fails, ids, is, rows, sorted, stock } from './support.ts';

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
