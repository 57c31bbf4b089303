// SCALE sets the scale factor.

import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openWarehouse } from '../../src/catalog/index.ts';
import { parseExpression, Session, splitScript } from '../../src/sql/index.ts';
import { tempFolder } from '../support/folders.ts';
import { hasPython } from '../support/peers.ts';
import { duckDbResults, skepResult } from './duckdb.ts';
import { printed } from './run-script.ts';

const TABLES = ['region', 'nation', 'supplier', 'customer', 'part', 'partsupp', 'orders', 'lineitem'];

const source = (name) => readFileSync(new URL(`../../bench/tpch/${name}.sql`, import.meta.url), 'utf8');
const queries = [...splitScript(source('queries'))].map(({ text }, index) => ({ number: index + 1, text }));

describe.skipIf(!hasPython)('TPC-H', () => {
  let warehouse = null;
  let session = null;
  let answers = [];
  const planOf = (number) => printed(session, `EXPLAIN ${queries[number - 1].text}`);

  beforeAll(async () => {
    const folder = tempFolder();
    for (const name of TABLES) mkdirSync(join(folder, name));
    const [made, ...results] = await duckDbResults([
      `SET VARIABLE scale = ${Number(process.env.SCALE ?? 0.02)}; ${source('generate')}`,
      ...TABLES.map((name) => `COPY ${name} TO '${join(folder, name, 'rows.parquet')}'`),
      ...TABLES.map((name) => `SELECT column_name, column_type FROM (DESCRIBE ${name})`),
      ...queries.map(({ text }) => text),
    ]);
    expect(made).toBeInstanceOf(Array);
    answers = results.slice(-queries.length);
    warehouse = await openWarehouse(join(folder, 'warehouse'), { parseExpression, upkeep: false });
    session = new Session(warehouse);
    for (const [index, name] of TABLES.entries()) {
      const columns = results[TABLES.length + index].join().replaceAll('|', ' ').replaceAll('VARCHAR', 'STRING');
      await session.execute(
        `CREATE EXTERNAL TABLE ${name} (${columns}) STORED AS PARQUET LOCATION '${join(folder, name)}'`,
      );
    }
  });

  afterAll(() => warehouse?.close());

  test.each(queries)("query $number gives DuckDB's answer, without a cross product", async ({ number, text }) => {
    expect(answers[number - 1][0]).toMatch(/[1-9]/);
    expect(await skepResult(session, text)).toEqual(answers[number - 1]);
    expect(await planOf(number)).not.toContain('join inner on true');
  });

  test('customers and suppliers are not joined by their nation alone', async () => {
    expect(await planOf(5)).not.toMatch(/join inner on \(c_nationkey#\d+ = s_nationkey#\d+\)\n/);
  });

  test('an OR over two tables filters both', async () => {
    expect((await planOf(7)).match(/scan default.nation .* where .*FRANCE/g)).toHaveLength(2);
  });

  test.each([4, 21, 22])('the EXISTS of query %i holds the enclosing rows, which are fewer', async (number) => {
    expect(await planOf(number)).not.toContain('join mark');
  });
});
