import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { Batch } from '../../../src/formats/batch/batch.ts';
import { dictionaryColumn } from '../../../src/formats/batch/column.ts';
import { parseSchema, parseType } from '../../../src/formats/batch/type-text.ts';
import { BIGINT, INT, STRING } from '../../../src/formats/batch/types.ts';
import { holdsClosure } from '../../../src/formats/expression/analyze.ts';
import { assignTo, call, column } from '../../../src/formats/expression/build.ts';
import { castColumn } from '../../../src/formats/expression/cast.ts';
import { evaluate } from '../../../src/formats/expression/evaluate.ts';
import { callUserFunction } from '../../../src/formats/expression/user-function.ts';
import { batchFromRows, columnFromValues } from '../../../src/formats/rows/from-rows.ts';
import { encodeStrings } from '../../../src/formats/rows/strings.ts';
import { parseExpression } from '../../../src/sql/bind/parse-expression.ts';
import { printedValues, run } from './support.ts';

const numbers = batchFromRows([[1], [2_000_000_000], [null]], 'n INT');
const invalidValue = (message) =>
  expect.objectContaining({ code: 'INVALID_VALUE', message: expect.stringMatching(message) });

test.each([
  ['CASE WHEN n < 9 THEN n * 2 ELSE 0 END', '2|0|0'],
  ['if(n > 9, 0, n * 2)', '2|0|NULL'],
  ['n < 9 AND n * 2 = 2', 'true|false|NULL'],
  ['n > 9 OR n * 2 = 3', 'false|true|NULL'],
  ['coalesce(nullif(n, 1), n * 2)', '2|2000000000|NULL'],
  ['if(n = 5, 2147483647 + 1, 0)', '0|0|0'],
])('%s raises no error from a row that does not reach it', async (text, expected) => {
  expect(await run(text, numbers)).toBe(expected);
});

test.each([
  ['n * 2', /2000000000 \* 2 overflows int/],
  ['n > 0 AND n * 2 > 0', /overflows/],
  ['CAST(n AS SMALLINT)', /2000000000 does not fit smallint/],
  ['CAST(1e19 AS BIGINT)', /does not fit bigint/],
  ["CAST(CAST('NaN' AS DOUBLE) AS INT)", /NaN does not fit int/],
  ['abs(-2147483647 - n * 0 - 1)', /overflows/],
  ['round(2147483647, -1)', /does not fit int/],
  ["date_add('9999-12-31', n)", /outside the years/],
  ["encode('蜂', 'ISO-8859-1')", /cannot encode/],
  ["regexp_extract('a', 'a', 1)", /no group 1/],
  ["xpath_string('<a><b></a>', 'a')", /cannot apply the XPath 'a'/],
  ["'a' RLIKE '('", /pattern '\(' is invalid/],
])('%s is an error', async (text, message) => {
  await expect(run(text, numbers)).rejects.toEqual(invalidValue(message));
});

test.each([
  ["'abcd'", 'varchar(3)'],
  ["'x'", 'int'],
  ["'maybe'", 'boolean'],
  ['1000.0', 'decimal(4,2)'],
  ['300', 'tinyint'],
  ['1e300', 'float'],
  ['12345', 'char(4)'],
  ["array('ab', 'abcd')", 'array<char(3)>'],
])('%s cannot be assigned to %s', async (text, type) => {
  const assigned = assignTo(await parseExpression(text, numbers.schema), parseType(type));
  expect(() => evaluate(assigned, numbers)).toThrow(invalidValue(/does not fit/));
});

test('an assigned number loses its excess fraction, but a stored one must be whole for an integer', async () => {
  const value = await parseExpression('2.567', numbers.schema);
  expect(['int', 'decimal(3,2)'].map((type) => assignTo(value, parseType(type)).value)).toEqual([2, 257n]);
  const stored = columnFromValues(parseType('double'), [2, 2.5]);
  expect(() => castColumn(stored, INT, new Arena(), 'strict')).toThrow(invalidValue(/2.5 does not fit int/));
});

test('a call with the wrong arguments shows how to make it', () => {
  expect(() => call('substr', [column('n', INT)])).toThrow(/substr does not take \(int\)\. Usage: substr\(text/);
});

const entries = encodeStrings(['7', 'x', '2000000000'], new Arena());
const coded = (...codes) =>
  new Batch(parseSchema('s STRING'), [dictionaryColumn(STRING, Int32Array.from(codes), entries)]);

test('a function of a coded column stays coded, over one dictionary for all batches', () => {
  const upper = call('upper', [column('s', STRING)]);
  const [first, second] = [coded(0, 1), coded(1, 1, 2)].map((batch) => evaluate(upper, batch));
  expect(first.layout).toBe('dictionary');
  expect(second.dictionary).toBe(first.dictionary);
});

test('an unused dictionary entry raises no error', () => {
  const assigned = assignTo(column('s', STRING), INT);
  expect(printedValues(assigned, coded(0, 2, 0))).toEqual(['7', '2000000000', '7']);
  expect(() => evaluate(assigned, coded(0, 1))).toThrow(invalidValue(/'x' does not fit int/));
});

test('a seeded rand goes on across batches', async () => {
  const random = await parseExpression('rand(42)', numbers.schema);
  const [first, second] = [0, 1].map(() => printedValues(random, numbers.slice(0, 1)));
  expect([...first, ...second]).toEqual(['0.7275636800328681', '0.6832234717598454']);
});

test("a user's closure sees only the rows that reach it", () => {
  const seen = [];
  const body = (value) => {
    seen.push(value);
    return value > 0n;
  };
  const positive = callUserFunction({ name: 'positive', parameters: [BIGINT], returns: parseType('boolean'), body }, [
    column('n', INT),
  ]);
  const filter = call('and', [call('isnotnull', [column('n', INT)]), positive]);
  expect(printedValues(filter, numbers)).toEqual(['true', 'true', 'false']);
  expect(seen).toEqual([1n, 2_000_000_000n]);
  expect(holdsClosure(filter)).toBe(true);
});

test("a user's function from a module survives the copy to another thread, and its errors name it", () => {
  const folder = mkdtempSync(join(tmpdir(), 'skep-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'functions.mjs');
  writeFileSync(
    path,
    'export const label = (n) => (n === null ? null : "#" + n); export const fail = () => { throw new Error("no"); };',
  );
  const callOf = (name) =>
    callUserFunction({ name, returns: STRING, body: { module: pathToFileURL(path).href, name } }, [column('n', INT)]);
  expect(printedValues(structuredClone(callOf('label')), numbers)).toEqual(['#1', '#2000000000', 'NULL']);
  expect(() => evaluate(callOf('fail'), numbers)).toThrow(invalidValue(/^function fail\(\): no$/));
  expect(() => callOf('missing')).toThrow(/exports no function 'missing'/);
});
