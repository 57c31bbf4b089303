import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { parseSchema } from '../../../src/formats/batch/type-text.ts';
import { columnFromValues } from '../../../src/formats/rows/from-rows.ts';
import { columnToValues } from '../../../src/formats/rows/to-rows.ts';
import { lazySimpleFields } from '../../../src/formats/serde/lazy-simple.ts';
import { rangesOf } from '../../../src/formats/values/spans.ts';
import { expectExactOrRefused, failure, read, write } from './files.ts';

const awkward = fc.string({ unit: fc.constantFrom(...',:|\\Nnil"\r\n\x02é '), maxLength: 4 });

describe('LazySimpleSerDe', () => {
  test('any batch is refused or reads back exactly', async () => {
    await expectExactOrRefused(
      fc.record({ escape: fc.constantFrom(undefined, '\\'), delimiter: fc.constantFrom(undefined, '-', '::') }),
    );
  });

  test('with an escape, text that holds delimiters, escapes, line ends or the null text reads back', async () => {
    const row = fc.record({ s: fc.option(awkward), a: fc.array(fc.option(awkward), { minLength: 2 }) });
    await fc.assert(
      fc.asyncProperty(
        fc.array(row),
        fc.constantFrom('\\N', 'nil', 'N'),
        fc.constantFrom(',', '||'),
        async (rows, nullText, delimiter) => {
          const options = {
            schema: 's STRING, a ARRAY<STRING>',
            delimiter,
            collectionDelimiter: ':',
            escape: '\\',
            nullText,
          };
          const all = [...rows, { s: nullText, a: [nullText, null] }];
          expect(await read(await write(all, options), options)).toEqual(all.map(({ s, a }) => [s, a]));
        },
      ),
    );
  });

  test.each([
    ['v STRING', 'a,b', {}, `column 'v': "a,b"`],
    ['v STRING', 'a\nb', {}, 'line delimiter'],
    ['v STRING', 'a\rb', { properties: { 'escape.delim': '\\' } }, 'line delimiter'],
    ['v STRING', '\\N', {}, 'NULL'],
    ['v STRING', '', { nullText: '' }, 'NULL'],
    ['v STRING', 'a:', { delimiter: '::' }, 'delimiter'],
    ['v STRING', '€', { encoding: 'ISO-8859-1' }, 'ISO-8859-1'],
    ['v INT', -1, { nullText: '-1' }, 'NULL'],
    ['v DATE', '2020-01-01', { delimiter: '-', escape: '\\' }, 'delimiter'],
    [
      'v TIMESTAMP',
      '2020-01-02 00:00:00',
      { properties: { 'timestamp.formats': 'yyyy-dd-MM HH:mm:ss' } },
      'timestamp.formats',
    ],
    ['v ARRAY<STRING>', ['a\x02'], {}, 'delimiter'],
    ['v ARRAY<STRING>', [''], {}, 'empty array'],
    ['v ARRAY<INT>', [null], {}, 'NULL'],
  ])('%s %j with %j is refused', async (schema, v, options, cause) => {
    await expect(write([{ v }], { schema, delimiter: ',', ...options })).rejects.toMatchObject(
      failure('INVALID_VALUE', cause),
    );
  });

  test("levels take Hive's separators, and more than eight need a property", async () => {
    const levels = 25;
    const schema = `v ${'ARRAY<'.repeat(levels)}INT${'>'.repeat(levels)}`;
    let v = 1;
    for (let level = 0; level < levels; level++) v = [v, null];
    await expect(write([{ v }], { schema })).rejects.toMatchObject(failure('UNSUPPORTED', 'extend.nesting.levels'));
    const options = { schema, properties: { 'hive.serialization.extend.additional.nesting.levels': 'true' } };
    const text = await write([{ v }], options);
    const separators = [2, 3, 4, 5, 6, 7, 8, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29, 30, 31];
    expect([...text.subarray(0, -1)].filter((byte) => byte < 32).reverse()).toEqual(separators);
    expect(await read(text, options)).toEqual([[v]]);
  });

  test.each([
    ['a INT, b INT', '1\t2', { 'field.delim': '9' }, [1, 2]],
    ['a ARRAY<INT>', '1;2', { 'colelction.delim': ';' }, [[1, 2]]],
    ['a INT', ' 1', {}, [null]],
    ['a BOOLEAN, b BOOLEAN', 'T\x010', { 'hive.lazysimple.extended_boolean_literal': 'true' }, [true, false]],
    ['a BINARY, b BINARY', 'YWI=\x01a b', {}, [Uint8Array.of(97, 98), Uint8Array.of(97, 32, 98)]],
    ['a BINARY', 'YQ', { 'hive.serialization.decode.binary.as.base64': 'false' }, [Uint8Array.of(89, 81)]],
    [
      'a STRING, b STRING',
      'not available\x01not availablE',
      { 'serialization.null.format': 'not available' },
      [null, 'not availablE'],
    ],
    ['a UNIONTYPE<INT>, b UNIONTYPE<INT>', '1\x025\x010\x025', {}, [null, { tag: 0, value: 5 }]],
    ['a MAP<INT,INT>', `1\x031${'\x0201\x032'.repeat(20)}\x02x\x033`, {}, [new Map([[1, 1]])]],
    [
      'a TIMESTAMP, b TIMESTAMP, c TIMESTAMP',
      '1500\x01Mar 4, 2021 at 12:06 AM\x012020-01-02 03:04:05',
      { 'timestamp.formats': "millis,MMM d\\, yyyy 'at' hh:mm a" },
      ['1970-01-01 00:00:01.5', '2021-03-04 00:06:00', '2020-01-02 03:04:05'],
    ],
  ])('%s from %j with %j', async (schema, text, properties, row) => {
    expect(await read(`${text}\n`, { schema, properties })).toEqual([row]);
  });

  test('a longer field.delim is refused, and MultiDelimitSerDe takes it', async () => {
    const options = { schema: 'a INT, b STRING, c ARRAY<INT>', properties: { 'field.delim': '::' } };
    await expect(read('', options)).rejects.toMatchObject(failure('INVALID_ARGUMENT', 'MultiDelimitSerDe'));
    expect(await read('1:::x:y::2\x023', { ...options, serde: 'multi-delimit' })).toEqual([[1, ':x:y', [2, 3]]]);
  });

  test.each([
    ['ISO-8859-1', [0x80, 0xe9], '\x80é'],
    ['windows-1252', [0x80, 0xe9], '€é'],
    ['Shift_JIS', [0x83, 0x7c], 'ポ'],
  ])('%s is decoded as Java does, before the record is split', async (encoding, bytes, text) => {
    expect(await read(bytes, { schema: 'a STRING', delimiter: '|', encoding })).toEqual([[text]]);
  });

  test('a null text may look like a value', async () => {
    expect(await read('0\n1\n0\n2\n', { schema: 'a INT', nullText: '0' })).toEqual([[null], [1], [null], [2]]);
  });

  test('columns and nested fields can be picked', async () => {
    const options = { schema: 'a INT, s STRUCT<x:INT,y:INT>, c INT', delimiter: '|', collectionDelimiter: ',' };
    expect(await read('1|2,3|4|\n', options, { columns: ['c', 's.y'] })).toEqual([[4, { y: 3 }]]);
    expect(await read('1\n2\n', options, { columns: [] })).toEqual([[], []]);
  });

  test('one column can be encoded and decoded by itself', () => {
    const arena = new Arena();
    const schema = parseSchema('v ARRAY<STRING>');
    const [field] = schema.fields;
    const values = [['a\x01', 'b'], null, []];
    const fields = lazySimpleFields({ schema });
    const text = fields.encode(columnFromValues(field.type, values, arena), field, arena);
    expect(columnToValues(text)).toEqual(['a\x01\x02b', '\\N', '']);
    expect(columnToValues(fields.decode(rangesOf(text), field, arena).columns[0])).toEqual(values);
  });
});

describe('OpenCSVSerde', () => {
  const options = { schema: 'a STRING, b STRING', serde: 'open-csv' };

  test('reads back quotes, backslashes and trailing nulls', async () => {
    const text = awkward.filter((value) => !/[\r\n]/.test(value));
    await fc.assert(
      fc.asyncProperty(fc.array(fc.record({ a: text, b: fc.option(text) })), async (rows) => {
        const all = [...rows, { a: null, b: null }];
        expect(await read(await write(all, options), options)).toEqual(all.map(({ a, b }) => [a, b]));
      }),
    );
  });

  test('keeps a lone backslash and a quote inside a field', async () => {
    expect(await read('c:\\dir,5" nail', options)).toEqual([['c:\\dir', '5" nail']]);
  });

  test('refuses to write NULL before a value, and reports an open quote', async () => {
    await expect(write([{ b: 'x' }], options)).rejects.toMatchObject(failure('INVALID_VALUE', "column 'a'"));
    await expect(read('a,b\nc,"d', { ...options, strict: true })).rejects.toMatchObject(
      failure('INVALID_VALUE', 'line 2'),
    );
  });
});

describe('RegexSerDe', () => {
  const options = (pattern, more = {}) => ({
    schema: 'a STRING',
    serde: 'regex',
    properties: { 'input.regex': pattern, ...more },
  });

  test('does not backtrack', async () => {
    expect(await read(`${'a'.repeat(200)}!`, options('((?:a+)+)'))).toEqual([[null]]);
  });

  test('may ignore case', async () => {
    expect(await read('Xy', options('x(.)', { 'input.regex.case.insensitive': 'true' }))).toEqual([['y']]);
  });

  test('refuses look-around, a wrong number of groups, and writing', async () => {
    await expect(read('', options('(?=a)(a)'))).rejects.toMatchObject(failure('INVALID_ARGUMENT', 'input.regex'));
    await expect(read('', options('(a)(b)'))).rejects.toMatchObject(failure('INVALID_ARGUMENT', '2 groups'));
    await expect(write([], options('(a)'))).rejects.toMatchObject({ code: 'UNSUPPORTED' });
  });
});
