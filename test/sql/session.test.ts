import { expect, test } from 'vitest';
import { parseSchema } from '../../src/formats/batch/type-text.ts';
import { isIncomplete, parseExpression, splitScript } from '../../src/sql/index.ts';
import { CommandGrammar } from '../../src/sql/syntax/command-grammar.ts';
import { DefinitionGrammar } from '../../src/sql/syntax/definition-grammar.ts';
import { printed, withSession } from './run-script.ts';

test("the grammars pass Chevrotain's checks", () => {
  expect(() => [new DefinitionGrammar(true).prepare(), new CommandGrammar(true).prepare()]).not.toThrow();
});

test('a script splits at semicolons outside quotes and comments', () => {
  expect(splitScript("-- a;\nSELECT ';\\';'; /* ; */ USE `a;`;;\n  SELECT 1")).toEqual([
    { text: "SELECT ';\\';'", line: 2, column: 1, terminated: true },
    { text: 'USE `a;`', line: 2, column: 24, terminated: true },
    { text: 'SELECT 1', line: 3, column: 3, terminated: false },
  ]);
  expect(['', 'SELECT 1; -- done', 'SELECT 1', "SELECT ';"].map(isIncomplete)).toEqual([false, false, true, true]);
});

test('an expression is typed by its schema', async () => {
  expect((await parseExpression('N + 1L', parseSchema('n INT'))).type).toEqual({ kind: 'bigint' });
  await expect(parseExpression('prize', parseSchema('price INT'))).rejects.toThrow("did you mean 'price'?");
});

test('parameters are values, and errors count from where the statement begins', () =>
  withSession({}, async (session) => {
    const parameters = ["'); --", 2 ** 40 + 1, null];
    expect(await printed(session, "SELECT ?, '?', ? + 1, ?", { parameters })).toBe("'); --\t?\t1099511627778\tNULL\n");
    await expect(session.execute('SELECT ?')).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    await expect(session.execute('SELECT x', { start: { line: 4, column: 3 } })).rejects.toThrow('line 4, column 10');
    await expect(session.execute('SELECT 1', { signal: AbortSignal.abort() })).rejects.toMatchObject({
      code: 'CANCELLED',
    });
  }));

test.each([
  `SELECT ${'abs('.repeat(10_000)}1`,
  `SELECT ${'1 IN (SELECT '.repeat(10_000)}1`,
  `SELECT ${'CASE WHEN '.repeat(10_000)}1`,
  `SELECT ${'('.repeat(10_000)}1`,
  `SELECT ${'NOT '.repeat(10_000)}true`,
  `SELECT 1${'+1'.repeat(10_000)}`,
])('deep nesting is refused (%#)', (sql) =>
  withSession({}, (session) => expect(session.execute(sql)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' })),
);

test('what SHOW CREATE TABLE prints makes the same table', () =>
  withSession({}, async (session, warehouse) => {
    await session.execute(`CREATE TRANSACTIONAL TABLE t (a INT NOT NULL COMMENT 'it\\'s', b STRING DEFAULT 'x', CHECK (a > 0))
      PARTITIONED BY (p DATE) CLUSTERED BY (a) INTO 2 BUCKETS TBLPROPERTIES ('k'='\\t')`);
    const { definition } = await warehouse.openTable('t');
    const statement = await printed(session, 'SHOW CREATE TABLE t');
    await session.execute('DROP TABLE t');
    await session.execute(statement);
    expect((await warehouse.openTable('t')).definition).toEqual(definition);
  }));

test('pipelines on the pool give what arithmetic says', () =>
  withSession({}, async (session) => {
    await session.execute('CREATE TABLE d AS SELECT pos AS n FROM (SELECT posexplode(split(space(699), " "))) x');
    await session.execute(`CREATE TABLE big PARTITIONED BY (p) AS
      SELECT a.n * 700 + b.n AS n, repeat('x', 20) AS s, a.n % 3 AS p FROM d a CROSS JOIN d b`);
    const count = 700 * 700;
    expect(await printed(session, 'SELECT count(*), sum(n), max(n), min(s), count(DISTINCT n % 1000) FROM big')).toBe(
      `${count}\t${(count * (count - 1)) / 2}\t${count - 1}\t${'x'.repeat(20)}\t1000\n`,
    );
    expect(await printed(session, 'SELECT n FROM big ORDER BY n DESC LIMIT 1, 2')).toBe(`${count - 2}\n${count - 3}\n`);
    expect(
      await printed(session, 'SELECT count(big.n), count(d.n), count(*) FROM big FULL JOIN d ON big.n = d.n - 100'),
    ).toBe(`${count}\t700\t${count + 100}\n`);
  }));
