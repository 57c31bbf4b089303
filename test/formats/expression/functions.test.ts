import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSchema } from '../../../src/formats/batch/type-text.ts';
import { isVolatile } from '../../../src/formats/expression/analyze.ts';
import { call, column } from '../../../src/formats/expression/build.ts';
import { toCivil, toEpochDay } from '../../../src/formats/expression/civil.ts';
import { unlessItFails } from '../../../src/formats/expression/dictionary.ts';
import { functionHelp, functionNames } from '../../../src/formats/expression/table.ts';
import { batchFromRows } from '../../../src/formats/rows/from-rows.ts';
import { run, scalarsOf } from './support.ts';

const hiveAnswers = readFileSync(new URL('../../../spec/cases/functions.tsv', import.meta.url), 'utf8')
  .split('\n')
  .slice(1, -1)
  .map((line) => line.split('\t'));

test.each(hiveAnswers)("%s gives Hive's answer", async (text, answer) => {
  expect(await run(text)).toBe(answer);
});

// Hive 2.3, which gave the answers above, lacks these or differs from Hive 4. These follow Hive 4's documented rules.
test.each([
  ["trim('xxaxx', 'x')", 'a'],
  ["quote('DON\\'T')", "'DON\\'T'"],
  ['typeof(1.50 * 2L)', 'decimal(4,1)'],
  ['width_bucket(5, 0, 10, 4)', '3'],
  ['width_bucket(11, 0, 10, 4)', '5'],
  ["add_months('2017-12-31 14:15:16', 2, 'yyyy-MM-dd HH:mm:ss')", '2018-02-28 14:15:16'],
  ['array_distinct(array(1, 2, 1))', '[1,2]'],
  ['array_union(array(1, 2), array(2, 3))', '[1,2,3]'],
  ['array_intersect(array(1, 2), array(2, 3))', '[2]'],
  ['array_except(array(1, 2), array(2, 3))', '[1]'],
  ['array_slice(array(1, 2, 3, 4), 2, 2)', '[3,4]'],
  ['array_remove(array(1, 3, 3), 3)', '[1]'],
  ['array_position(array(5, 6), 6)', '2'],
  ['array_append(array(1), 2)', '[1,2]'],
  ["array_join(array(1, NULL, 3), ',', ':')", '1,:,3'],
  ['array_min(array(3, NULL, 1))', '1'],
  ["mask_hash('a')", 'ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb'],
  ['round(999.99, 1)', '1000.0'],
  ["date_format('2021-01-03 04:05:06.789', 'uuuu w W k K SSS z Z XXX')", '2021 2 2 4 4 789 UTC +0000 Z'],
  ["to_utc_timestamp('2023-11-05 01:30:00', 'America/New_York')", '2023-11-05 05:30:00'],
  ['true = 1', 'true'],
  ['format_number(0.1D, 20)', '0.10000000000000000000'],
  ["length(regexp_replace('a\\r', '.', ''))", '1'],
  ["unix_timestamp(repeat('1', 81), repeat('dM', 20))", 'NULL'],
  ['murmur_hash(0)', '1362653161'],
  ["CAST('no' AS BOOLEAN)", 'false'],
  ["CAST('ab' AS CHAR(4)) = 'ab '", 'true'],
])('%s gives %s', async (text, answer) => {
  expect(await run(text)).toBe(answer);
});

const SAMPLE = batchFromRows(
  [
    ['a,b é', 2, -1.25, '12.50', '2024-02-29 13:45:30.5', ['x', null, 'a'], { a: 1 }, true],
    [null, null, null, null, null, null, null, null],
    ['', 0, 0, '0', '1969-12-31 23:59:59', [], {}, false],
    ['a', -3, 7.5, '-0.05', '1970-01-01 00:00:00', ['a'], { b: null }, true],
  ],
  parseSchema('s STRING, n INT, d DOUBLE, m DECIMAL(5,2), t TIMESTAMP, a ARRAY<STRING>, kv MAP<STRING,INT>, b BOOLEAN'),
);

/** Every list of up to three sample columns, by their places. */
const ARGUMENT_LISTS = [1, 2, 3].flatMap((count) =>
  Array.from({ length: 8 ** count }, (_, code) => [...code.toString(8).padStart(count, '0')].map(Number)),
);

test.each(functionNames())('%s gives on a column what it gives on each of its values', (name) => {
  expect(functionHelp(name)).toMatch(/ - /);
  const { fields } = SAMPLE.schema;
  const build = (args) => unlessItFails(() => call(name, args));
  const accepted = ARGUMENT_LISTS.filter((places) =>
    build(places.map((at) => column(fields[at].name, fields[at].type))),
  );
  // The last argument's values are shifted by a row, so that NULL also meets values.
  const rotated = SAMPLE.take(Int32Array.of(3, 0, 1, 2));
  for (const places of accepted.filter((_, index) => index % Math.ceil(accepted.length / 12) === 0)) {
    const columns = places.map((at, index) => (index === places.length - 1 ? rotated : SAMPLE).columns[at]);
    const schema = { fields: columns.map(({ type }, index) => ({ name: `c${index}`, type })) };
    const batch = SAMPLE.withColumns(schema, columns);
    const whole = call(
      name,
      schema.fields.map((field) => column(field.name, field.type)),
    );
    if (isVolatile(whole)) continue;
    const alone = [0, 1, 2, 3].map((row) => unlessItFails(() => scalarsOf(whole, batch.slice(row, row + 1))));
    expect(
      unlessItFails(() => scalarsOf(whole, batch)),
      String(places),
    ).toEqual(alone.includes(undefined) ? undefined : alone.flat());
  }
});

test('the calendar agrees with Date', () => {
  fc.assert(
    fc.property(fc.integer({ min: -719_162, max: 2_932_896 }), (epochDay) => {
      const date = new Date(epochDay * 86_400_000);
      const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
      expect(toCivil(epochDay)).toEqual({ year, month, day });
      expect(toEpochDay(year, month, day)).toBe(epochDay);
    }),
    { numRuns: 1000 },
  );
});
