import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { compareScalars } from '../../../../src/formats/batch/scalar.ts';
import { childTypes, isNested, isText } from '../../../../src/formats/batch/types.ts';
import { decimalText } from '../../../../src/formats/orc/scalar-forms.ts';
import { printRows } from '../../../../src/formats/values/print.ts';
import { corpus, hasCorpus } from '../../../support/folders.ts';
import { checkedBatches, condition, open, scalarsOf } from './files.ts';

const list = (...folder) => (hasCorpus ? readdirSync(corpus(...folder)) : []);
const sample = (name) => open(corpus('public/orc', `${name}.orc`));
const timeText = (millis) => new Date(Number(millis)).toISOString();

/** A scalar as Apache's tools print it, but with every number as its shortest text. */
function printed(type, value) {
  if (value === null) return null;
  if (isText(type)) return Buffer.from(value).toString();
  const inner = childTypes(type);
  switch (type.kind) {
    case 'boolean':
      return value;
    case 'binary':
      return [...value].map(String);
    case 'float':
      return String(Number(value.toPrecision(7)));
    case 'double':
      return String(Number(value.toPrecision(14)));
    case 'decimal':
      return decimalText(value, type.scale);
    case 'date':
      return timeText(value * 86_400_000).slice(0, 10);
    case 'timestamp': {
      const nanos = ((value % 10n ** 9n) + 10n ** 9n) % 10n ** 9n;
      const whole = timeText((value - nanos) / 10n ** 6n).slice(0, 19);
      return `${whole.replace('T', ' ')}${decimalText(nanos, 9).slice(1) || '.0'}`;
    }
    case 'array':
      return value.map((item) => printed(inner[0], item));
    case 'map':
      return value.map(([key, item]) => ({ key: printed(inner[0], key), value: printed(inner[1], item) }));
    case 'union':
      return { tag: String(value[0]), value: printed(inner[value[0]], value[1]) };
    case 'struct':
      return Object.fromEntries(type.fields.map(({ name }, at) => [name, printed(inner[at], value[at])]));
    default:
      return String(value);
  }
}

/** Quotes the numbers, so that parsing keeps every digit. */
function expectedRows(name) {
  const text = gunzipSync(readFileSync(corpus('public/orc/expected', `${name}.jsn.gz`))).toString();
  const shortest = (number) => (number.includes('.') ? number.replace(/\.?0*$/, '') : number);
  const quoted = text.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.]*)/g, (all, number) =>
    number ? `"${shortest(number)}"` : all,
  );
  return quoted
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

describe.skipIf(!hasCorpus)("Apache's samples", () => {
  test.each(list('public/orc/expected').map((name) => name.replace('.jsn.gz', '')))('%s', async (name) => {
    const file = await sample(name);
    const rows = (await scalarsOf(file)).map((row) => printed({ kind: 'struct', ...file.schema }, row));
    const expected = expectedRows(name).map((row) => (typeof row === 'object' ? row : { _col0: row }));
    if (name === 'orc-file-11-format') {
      // Apache's tool cuts decimals that have no declared scale to six places.
      expect(rows[0].decimal1).toBe('12345678.6547456');
      for (const row of rows) row.decimal1 = row.decimal1.replace(/(\.\d{6})\d+/, '$1');
    }
    const differing = expected.findIndex((row, at) => JSON.stringify(row) !== JSON.stringify(rows[at]));
    expect([rows.length, rows[differing]]).toEqual([expected.length, expected[differing]]);
  });

  test('the files that PyArrow cannot judge', async () => {
    const bare = await scalarsOf(await sample('TestOrcFile.testWithoutCompressionBlockSize'));
    expect(bare).toEqual(Array.from({ length: 100 }, (_, row) => [BigInt(row + 1)]));
    expect(await scalarsOf(await sample('zero'))).toEqual([]);
    expect(await scalarsOf(await sample('version1999'))).toEqual([]);
  });

  const searchable = list('public/orc').filter(
    (name) => /\.orc$/.test(name) && !/^(demo|version|zero)|empty/.test(name),
  );
  test.each(searchable)('%s gives the same rows after a seek, and under a filter on each column', async (name) => {
    const file = await open(corpus('public/orc', name));
    const all = await scalarsOf(file);
    for (const offset of [0.3, 0.55, 0.99].map((share) => Math.floor(share * all.length))) {
      expect(await scalarsOf(file, { offset, limit: 20 })).toEqual(all.slice(offset, offset + 20));
      for (const [at, { name: path, type }] of file.schema.fields.entries()) {
        if (isNested(type) || all[offset][at] === null) continue;
        const where = condition(file.schema, path, '=', all[offset][at]);
        const batches = await checkedBatches(file, { where, columns: [path] });
        const expected = all.filter((row) => compareScalars(row[at], all[offset][at]) === 0);
        expect(batches.reduce((sum, batch) => sum + batch.numRows, 0)).toBe(expected.length);
      }
    }
  });

  test('describe and metadata', async () => {
    const { details, columns, sections } = await (await sample('TestOrcFile.test1')).describe();
    expect(details).toMatchObject({ version: '0.12', writer: 'ORC Java', compression: 'zlib', timeZone: 'US/Pacific' });
    expect(columns[2]).toMatchObject({
      name: 'short1',
      statistics: { count: 2, min: '1024', max: '2048', sum: '3072' },
    });
    expect(columns.map((one) => one.name)).toContain('map._value.int1');
    expect(sections).toMatchObject([{ offset: 3, numRows: 2 }]);
    const { metadata } = await sample('TestOrcFile.metaData');
    expect([...metadata.get('clobber')]).toEqual([5, 7, 11, 13, 17, 19]);
  });
});

describe.skipIf(!hasCorpus)("Hive's files", () => {
  const selectsAll = (name) => /^SELECT \* FROM t;$/m.test(readFileSync(corpus('hive', name, 'schema.sql'), 'utf8'));
  test.each(list('hive').filter((name) => name.startsWith('orc-') && selectsAll(name)))('%s', async (name) => {
    const [, schema] = /TABLE t \((.*?)\n\)/s.exec(readFileSync(corpus('hive', name, 'schema.sql'), 'utf8'));
    const lines = [];
    for (const data of list('hive', name, 'data')) {
      const batches = await checkedBatches(await open(corpus('hive', name, 'data', data), { schema }));
      lines.push(...batches.map((batch) => printRows(batch, batch.arena)));
    }
    expect(Buffer.concat(lines).toString('latin1')).toBe(readFileSync(corpus('hive', name, 'expected.out'), 'latin1'));
  });
});
