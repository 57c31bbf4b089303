import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatSchema } from '../../../src/formats/batch/type-text.ts';
import { expectExactOrRefused, failure, read, scanText, write } from '../text/files.ts';

const json = (text, options = {}) => read(text, { format: 'json', ...options });
const schemaOf = async (text) => formatSchema((await scanText(text, { format: 'json' })).schema).toLowerCase();

describe('reading', () => {
  const objects = [
    { a: 'x', b: [{ c: true }] },
    { B: null, A: ']"\\' },
  ];
  const expected = [
    ['x', [{ c: true }]],
    [']"\\', null],
  ];

  test.each(
    Object.entries({
      lines: objects.map((object) => `${JSON.stringify(object)}\n`).join(''),
      'lines with a mark, CRLF and blanks': `\ufeff\r\n${objects.map((object) => JSON.stringify(object)).join('\r\n \r\n')}`,
      'an array': JSON.stringify(objects),
      'an indented array': JSON.stringify(objects, undefined, 2),
      'indented objects': objects.map((object) => JSON.stringify(object, undefined, '\t')).join('\n'),
    }),
  )('%s', async (_, text) => {
    expect(await json(text)).toEqual(expected);
  });

  test('an array may be longer than a block', async () => {
    const many = Array.from({ length: 40_000 }, (_, n) => ({ s: `"}, ${n}` }));
    expect((await json(JSON.stringify(many))).flat()).toEqual(many.map(({ s }) => s));
  });

  test('strings read as JSON.parse reads them, however they are escaped', async () => {
    const escaped = (text) =>
      text.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    const texts = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' })), {
      minLength: 1,
    });
    await fc.assert(
      fc.asyncProperty(texts, async (values) => {
        const text = JSON.stringify(values.map((é) => ({ é })));
        expect((await json(text)).flat()).toEqual(values);
        expect((await json(escaped(text))).flat()).toEqual(values);
      }),
    );
  });

  test('inferred types keep every digit, and keys keep their order', async () => {
    const text = '{"n":9007199254740993,"2":0.1234567890123456789012,"__proto__":1.5,"m":1}\n{"m":[2]}';
    expect(await schemaOf(text)).toMatch(/^n bigint, .?2.? decimal\(38,22\), .?__proto__.? double, m string$/);
    const [first, second] = await (await scanText(text, { format: 'json' })).toArray();
    expect([first.n, first[2], second.m]).toEqual([9007199254740993n, '0.1234567890123456789012', '[2]']);
  });

  test.each(['{"n":1.5}', '{"n":"007"}', '{"n":1,"late":2}', '{"n":1', '{"n" 1}', '{"n":1 2}', '7'])(
    'a late %s is an error',
    async (late) => {
      const text = `${'{"n":1}\n'.repeat(50)}\n${late}\n`;
      await expect(json(text, { sampleBytes: 64 })).rejects.toMatchObject(failure('INVALID_VALUE', 'line 52'));
    },
  );

  test.each([
    ['lines', (records) => records.join('\n')],
    ['an array', (records) => `[${records}]`],
  ])('columns that are told from all rows of %s hold late keys and digits', async (_, join) => {
    const text = join([...Array(50).fill('{"n":1.5}'), '{"n":0.1234567890123456789}', '{"late":[2]}']);
    await expect(json(text, { sampleBytes: 64 })).rejects.toMatchObject(failure('INVALID_VALUE', 'inferFromAll'));
    expect((await json(text, { sampleBytes: 64, inferFromAll: true })).slice(50)).toEqual([
      ['0.1234567890123456789', null],
      [null, [2n]],
    ]);
  });

  test('an array that was cut short, and a lone surrogate, are errors', async () => {
    await expect(json('[{"a":1},')).rejects.toMatchObject({ code: 'CORRUPT_FILE' });
    await expect(json('{"a":"\\ud800"}')).rejects.toMatchObject(failure('INVALID_VALUE', "column 'a'"));
  });

  test('in a table, what does not parse is NULL and other keys are ignored', async () => {
    const options = { format: 'text', serde: 'json', schema: 'a INT, m MAP<INT,ARRAY<INT>>' };
    const rows = await read('{"A":"1","x":{"a":2},"m":{"1":[2,null],"3":4}}\nnonsense\n{"a":"x"}', options);
    expect(rows).toEqual([
      [
        1,
        new Map([
          [1, [2, null]],
          [3, null],
        ]),
      ],
      [null, null],
      [null, null],
    ]);
  });
});

describe('writing', () => {
  const schema = 'n BIGINT, d DOUBLE, b BINARY, m MAP<INT,DATE>';
  const rows = [{ n: 2n ** 63n - 1n, d: Number.NaN, b: Buffer.from('a'), m: new Map([[1, '2020-01-02']]) }, {}];
  const records = [
    '{"n":9223372036854775807,"d":"NaN","b":"YQ==","m":{"1":"2020-01-02"}}',
    '{"n":null,"d":null,"b":null,"m":null}',
  ];

  test('gives lines, or one array', async () => {
    expect(String(await write(rows, { format: 'jsonl', schema }))).toBe(`${records.join('\n')}\n`);
    expect(String(await write(rows, { format: 'json', schema }))).toBe(`[\n${records.join(',\n')}\n]\n`);
    expect(String(await write([], { format: 'json', schema }))).toBe('[]\n');
  });

  test('any batch is refused or reads back exactly', async () => {
    const formats = fc.constantFrom({ format: 'json' }, { format: 'jsonl' }, { format: 'text', serde: 'json' });
    await expectExactOrRefused(formats, { withUnions: false });
  });
});
