import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatSchema } from '../../../src/formats/batch/type-text.ts';
import { csvFormat } from '../../../src/formats/csv/format.ts';
import { sniffFormat } from '../../../src/formats/csv/sniff.ts';
import { csvFraming } from '../../../src/formats/csv/split.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { inputFromBytes } from '../../../src/formats/storage/bytes.ts';
import { planAtRecords } from '../../../src/formats/text/parts.ts';
import { expectExactOrRefused, failure, read, scanText, write } from '../text/files.ts';

const csv = (text, options = {}) => read(text, { format: 'csv', ...options });
const schemaOf = async (text, options = {}) =>
  formatSchema((await scanText(text, { format: 'csv', ...options })).schema);

describe('files as people save them', () => {
  const expected = [
    [1n, 'Ann', 1234.5, '2024-01-31', true],
    [2n, 'Bo', null, '2024-02-01', false],
  ];
  const clean = 'id,name,price,day,ok\n1,Ann,1234.5,2024-01-31,true\n2,Bo,,2024-02-01,false\n';
  const semicolons = clean.replaceAll(',', ';');

  test.each(
    Object.entries({
      clean,
      'a byte-order mark and CRLF': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
      'CR and no last line end': clean.trim().replaceAll('\n', '\r'),
      tabs: clean.replaceAll(',', '\t'),
      "Excel's sep line": `sep=;\n${semicolons}`,
      'decimal commas': semicolons.replace('1234.5', '1.234,5'),
      'groups of digits': clean.replace('1234.5', '"1,234.50"'),
      'blank rows': `${clean.replace('\n2', '\n\n,,,,\n  \n2')}\n\n`,
      'a title': `Sales report,,,,\nExported:,2024-03-01\n\n${clean}`,
      'spaces after commas': clean.replaceAll(',', ', '),
      'trailing commas': clean.replaceAll('\n', ',\n'),
      'other letter case': clean.replace('id,name', 'ID,Name').replace('true', 'TRUE'),
      'days first': clean.replace('2024-01-31', '31/01/2024').replace('2024-02-01', '1/2/2024'),
      'months first': clean.replace('2024-01-31', '01/31/2024').replace('2024-02-01', '2/1/2024'),
      'month names': clean.replace('2024-01-31', '31 January 2024').replace('2024-02-01', '"Feb 1, 2024"'),
      'all in quotes': clean.replace(/[^,\n]+/g, '"$&"'),
    }),
  )('%s', async (_, text) => {
    expect(await csv(text)).toEqual(expected);
    expect(await csv(text, { schema: 'id BIGINT, name STRING, price DOUBLE, day DATE, ok BOOLEAN' })).toEqual(expected);
  });

  test.each([
    ['a,d\nx,\ny,01/02/2024', "line 3, column 'd'", { dateOrder: 'mdy' }, '2024-01-02'],
    ['a,n\nx,"1,234"', 'decimalSeparator', { decimalSeparator: ',' }, 1.234],
    ['a;n\nx;1.234', 'decimalSeparator', { decimalSeparator: '.' }, 1.234],
    ['tags\na|b\nc|d', 'title', { delimiter: ',' }, 'c|d'],
    ['x,1\ny,2', 'header', { header: false }, 2n],
  ])('%j is ambiguous until an option settles it', async (text, cause, options, last) => {
    await expect(csv(text)).rejects.toMatchObject(failure('AMBIGUOUS_INPUT', cause));
    expect((await csv(text, options)).flat().at(-1)).toBe(last);
  });

  test('leading zeros and long digit strings survive', async () => {
    const row = ['007', '+4912345', '12345678901234567890123', '9007199254740993', '0.12345678901234567890'];
    expect((await csv(`a,b,c,d,e\n${row}`)).flat().map(String)).toEqual(row);
  });

  test('times are told from dates, and from instants', async () => {
    const text = 'a,b,c\n2024-01-02T03:04:05,2024-01-02T03:04:05+01:00,31.01.2024 13:00';
    expect(await schemaOf(text)).toMatch(/^a timestamp, b timestamp with local time zone, c timestamp$/i);
  });

  test.each([
    ['1', 'x', 'x'],
    ['1', '1.5', 1.5],
    ['1', '007', '007'],
    ['1', '-007', '-007'],
    ['1', '12345678901234567890', '12345678901234567890'],
    ['1.5', '0.123456789012345678901', '0.123456789012345678901'],
    ['1.5', '-9007199254740993', '-9007199254740993.0'],
    ['"1,234.5"', '"1,234,567,890,123,456.789"', '1234567890123456.789'],
    ['0.123456789012345678', '0.1234567890123456789', '0.1234567890123456789'],
    ['true', '1', '1'],
    ['2024-01-31', '2024-01-31 10:00', '2024-01-31 10:00:00'],
  ])('after %s, a late %s is an error, unless the types are told from all rows', async (early, late, value) => {
    const text = `s,n\n"two\nlines",${early}\n\n${`a,${early}\n`.repeat(100)}a,${late}\n`;
    await expect(csv(text, { sampleBytes: 100 })).rejects.toMatchObject(
      failure('INVALID_VALUE', "line 105, column 'n'"),
    );
    const rows = await csv(text, { sampleBytes: 100, inferFromAll: true });
    expect([rows.length, rows.at(-1)[1]]).toEqual([102, value]);
  });

  test('a late double of 17 digits, or with zeros around them, fits', async () => {
    const text = `n\n${'1.5\n'.repeat(50)}0.30000000000000004\n-0.00012345678901234567\n2.50000000000000000000\n`;
    expect((await csv(text, { sampleBytes: 40 })).slice(50)).toEqual([[0.1 + 0.2], [-0.00012345678901234567], [2.5]]);
  });

  test('a type that a late row widens still holds the rows before it', async () => {
    const ones = '1\n'.repeat(50);
    const rows = await csv(`n\n${ones}9007199254740993\n${ones}0.5\n`, { sampleBytes: 40, inferFromAll: true });
    expect([rows[50], rows[101]]).toEqual([['9007199254740993.0'], ['0.5']]);
  });

  test('a typeset minus and an exponent after a decimal comma are read', async () => {
    expect(await csv('a;b\n\u22121,5;2,5E+03\n')).toEqual([[-1.5, 2500]]);
  });

  test.each([
    ['saved', 'id,name\n1,a\n', { schema: 'id BIGINT, name STRING' }],
    ['saved', gzipSync('id,name\n1,a\n'), {}],
    ['saved', Buffer.from('\ufeffid,name\n1,a\n', 'utf16le'), { encoding: 'UTF-16' }],
    ['saved.txt', 'id\tname\n1\ta\n', {}],
    ['000000_0', '1\x01a\n', { schema: 'id BIGINT, name STRING' }],
  ])('%s is read without a format', async (name, contents, options) => {
    const file = await openFile({ ...inputFromBytes(Buffer.from(contents)), name }, options);
    expect(await file.scan().toArray()).toEqual([{ id: 1n, name: 'a' }]);
  });

  test.each([
    ['a,b\nx,y\nx,y\nx,y,z\n', 'line 4: it has 3 fields'],
    ['a,b\nx,y\nx\n', 'shortRows'],
    ['a,b\nx,y\nx,"y\n', 'line 3: a quote is never closed'],
    [Buffer.from('a,b\nx,é\n', 'latin1'), 'line 2: it is not UTF-8'],
  ])('%j is refused', async (text, cause) => {
    await expect(csv(text)).rejects.toMatchObject(failure('INVALID_VALUE', cause));
  });

  test('a given schema finds its columns by name, and needs no header', async () => {
    const schema = 'unit_price INT, b STRING';
    expect(await csv('B,extra,Unit Price\nx,y,1\n', { schema })).toEqual([[1, 'x']]);
    expect(await csv('1,x\n2,y\n', { schema })).toEqual([
      [1, 'x'],
      [2, 'y'],
    ]);
  });

  test('another encoding can be named', async () => {
    expect(await csv(Buffer.from('\ufeffa\tb\né\tx\n', 'utf16le'), { encoding: 'UTF-16' })).toEqual([['é', 'x']]);
  });

  test.each([
    ['[\n {', 'json'],
    ['{"a":1}', 'jsonl'],
    ['[id],name', 'csv'],
  ])('%j is sniffed as %s', (head, format) => {
    expect(sniffFormat(head)).toBe(format);
  });
});

describe('writing', () => {
  test('quotes only what needs it, and tells NULL from empty text', async () => {
    const rows = [{ s: 'a"b', n: 1 }, { s: 'x,\ny' }, { s: '', n: 2 }, { n: 3 }, { s: '\\N' }, {}];
    const text = await write(rows, { format: 'csv', schema: 's STRING, n INT' });
    expect(text.toString()).toBe('s,n\n"a""b",1\n"x,\ny",\n"",2\n,3\n"\\N",\n,""\n');
  });

  test.each(['csv', 'tsv'])('any batch is refused or reads back exactly from %s', async (format) => {
    await expectExactOrRefused(fc.constant({ format }), { withUnions: false });
  });
});

test('any split gives each record once, though a field holds lines that look like rows', async () => {
  const rows = Array.from({ length: 30 }, (_, n) => [BigInt(n), n === 20 ? 'a\n1,b\r\n2,""\n3,c\n' : 'x']);
  const file = inputFromBytes(
    await write(
      rows.map(([n, s]) => ({ n, s })),
      { format: 'csv' },
    ),
  );
  const reader = await csvFormat.open(file, { sampleBytes: 30 });
  const request = { schema: reader.schema };
  const [whole] = await reader.plan(request);
  for (let partBytes = 1; partBytes < 40; partBytes++) {
    const ranges = await planAtRecords(file, whole.position, csvFraming(0x2c), partBytes);
    const found = [];
    for (const range of ranges) {
      for await (const batch of csvFormat.readPart(file, { ...whole, ...range }, request))
        found.push(...batch.toRows());
    }
    expect(ranges.length).toBeGreaterThan(3);
    expect(found.map(Object.values)).toEqual(rows);
  }
});
