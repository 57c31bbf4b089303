import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { columnFromScalars, scalarAt } from '../../../src/formats/batch/scalar.ts';
import { parseType } from '../../../src/formats/batch/type-text.ts';
import { decodeStrings, encodeStrings } from '../../../src/formats/rows/strings.ts';
import { formatValues } from '../../../src/formats/values/format.ts';
import { parseValues } from '../../../src/formats/values/parse.ts';

const format = (type, scalars) => decodeStrings(formatValues(columnFromScalars(parseType(type), scalars), new Arena()));

function parse(type, texts, mode = 'lenient') {
  const { column } = parseValues(encodeStrings(texts, new Arena()), parseType(type), new Arena(), mode);
  return texts.map((_, row) => scalarAt(column, row));
}

function reformat(type, text, mode) {
  const [value] = parse(type, [text], mode);
  return value === null ? null : format(type, [value])[0];
}

const many = (arbitrary) => fc.array(arbitrary, { minLength: 100, maxLength: 100 });
const digits = (maxLength, minLength = 0) =>
  fc.string({ unit: fc.constantFrom(...'01234567899900'), minLength, maxLength, size: 'max' });
const sign = fc.constantFrom('', '-', '+');
const significant = (text) => text.replace(/e.*|[-.]/gi, '').replace(/^0+|0+$/g, '');

describe('integers', () => {
  test.each([
    ['tinyint', 8, 3],
    ['smallint', 16, 5],
    ['int', 32, 11],
    ['bigint', 64, 21],
  ])('%s agrees with BigInt', (type, bits, mostDigits) => {
    fc.assert(
      fc.property(many(fc.tuple(sign, digits(mostDigits, 1)).map((parts) => parts.join(''))), (texts) => {
        const values = parse(type, texts);
        const expected = texts.map(BigInt).map((value) => (BigInt.asIntN(bits, value) === value ? value : null));
        expect(values.map((value) => (value === null ? null : BigInt(value)))).toEqual(expected);
        expect(format(type, values)).toEqual(expected.map((value) => String(value ?? '')));
      }),
    );
  });
});

describe('decimals', () => {
  function unscaled([signText, whole, fraction, exponent], precision, scale) {
    const shift = BigInt(scale + exponent - fraction.length);
    const exact = BigInt(whole + fraction);
    const rounded = shift >= 0n ? exact * 10n ** shift : (exact / 10n ** (-shift - 1n) + 5n) / 10n;
    return rounded >= 10n ** BigInt(precision) ? null : signText === '-' ? -rounded : rounded;
  }

  function spell(value, scale) {
    const text = String(value < 0n ? -value : value).padStart(scale + 1, '0');
    return (value < 0n ? '-' : '') + (scale > 0 ? `${text.slice(0, -scale)}.${text.slice(-scale)}` : text);
  }

  const types = fc.integer({ min: 1, max: 38 }).chain((p) => fc.tuple(fc.constant(p), fc.nat(p)));

  test('round half up and overflow as BigInt arithmetic says', () => {
    const cases = types.chain(([p, s]) => {
      const exponent = fc.oneof(fc.constant(0), fc.integer({ min: -5, max: 5 }));
      return fc.tuple(fc.constant([p, s]), many(fc.tuple(sign, digits(p - s + 1, 1), digits(s + 2), exponent)));
    });
    fc.assert(
      fc.property(cases, ([[p, s], numbers]) => {
        const texts = numbers.map(([a, b, c, e]) => `${a}${b}${c ? `.${c}` : ''}${e ? `e${e}` : ''}`);
        expect(parse(`decimal(${p},${s})`, texts)).toEqual(numbers.map((number) => unscaled(number, p, s)));
      }),
    );
  });

  test('print at full scale, and read back', () => {
    const cases = types.chain(([p, s]) => {
      const values = fc.tuple(sign, digits(p, 1)).map((parts) => BigInt(parts.join('')));
      return fc.tuple(fc.constant([p, s]), many(values));
    });
    fc.assert(
      fc.property(cases, ([[p, s], values]) => {
        const texts = values.map((value) => spell(value, s));
        expect(format(`decimal(${p},${s})`, values)).toEqual(texts);
        expect(parse(`decimal(${p},${s})`, texts)).toEqual(values);
      }),
    );
  });
});

describe('floating point', () => {
  const anyBits = (ArrayType) =>
    fc.uint8Array({ minLength: 1600, maxLength: 1600 }).map(({ buffer }) => [...new ArrayType(buffer)]);

  test('doubles parse as Number does', () => {
    const exponent = fc.oneof(fc.integer({ min: -25, max: 25 }), fc.integer({ min: -360, max: 330 }));
    const text = fc.tuple(sign, digits(12, 1), digits(12), exponent).map(([a, b, c, e]) => `${a}${b}.${c}e${e}`);
    fc.assert(fc.property(many(text), (texts) => void expect(parse('double', texts)).toEqual(texts.map(Number))));
  });

  test('doubles print the digits that JavaScript prints, and read back', () => {
    fc.assert(
      fc.property(fc.oneof(anyBits(Float64Array), many(fc.double())), (values) => {
        const texts = format('double', values);
        expect(parse('double', texts)).toEqual(values);
        const normal = values.filter((value) => Math.abs(value) > 1e-320);
        expect(format('double', normal).map(significant)).toEqual(normal.map(String).map(significant));
      }),
    );
  });

  test('floats print the fewest digits that read back', () => {
    fc.assert(
      fc.property(anyBits(Float32Array), (values) => {
        const texts = format('float', values);
        expect(parse('float', texts)).toEqual(values);
        expect(texts.map((text) => Math.fround(Number(text)))).toEqual(values);
        const shorter = (value, row) => Number(value.toPrecision(significant(texts[row]).length - 1));
        const isTooLong = (value, row) =>
          Number.isFinite(value) && significant(texts[row]).length > 2 && Math.fround(shorter(value, row)) === value;
        expect(values.filter(isTooLong)).toEqual([]);
      }),
    );
  });

  test("print as Java's toString does", () => {
    const doubles = ['0.0', '-0.0', '0.001', '9.99E-4', '9999999.0', '1.0E7', '4.9E-324', '9.9E-324', '2.0E23', 'NaN'];
    const floats = ['1.4E-45', '2.8E-45', '3.4028235E38', '1.1754944E-38', '0.1', '1.6777216E7', '-Infinity'];
    expect(format('double', doubles.map(Number))).toEqual(doubles);
    expect(format('float', floats.map(Number))).toEqual(floats);
  });

  test('floats are rounded once, even next to a tie', () => {
    const tie = '1.000000059604644775390625';
    const texts = [
      tie,
      `${tie}${'0'.repeat(300)}1`,
      '-1.00000005960464478',
      '1.0000001788139343',
      '7.006492321624086e-46',
    ];
    const step = 2 ** -23;
    expect(parse('float', texts)).toEqual([1, 1 + step, -1 - step, 1 + step, 2 ** -149]);
    const edge = ['340282356779733661637539395458142568447', '340282356779733661637539395458142568448'];
    expect(parse('float', edge)).toEqual([Math.fround(3.4028235e38), Number.POSITIVE_INFINITY]);
  });
});

describe('dates and times', () => {
  const moments = many(
    fc.oneof(
      fc.date({ noInvalidDate: true }),
      fc.integer({ min: -62e12, max: 253e12 }).map((ms) => new Date(ms)),
    ),
  );
  const isoOf = (date) => date.toISOString().replace(/^([-+])0{1,2}(?=\d{4})/, '$1');

  test('agree with Date', () => {
    fc.assert(
      fc.property(moments, (dates) => {
        const nanos = dates.map((date) => BigInt(date.getTime()) * 1_000_000n);
        const days = dates.map((date) => Math.floor(date.getTime() / 86_400_000));
        const timestamps = dates.map((date) =>
          isoOf(date)
            .replace('T', ' ')
            .replace(/\.?0{0,3}Z/, ''),
        );
        const dayTexts = timestamps.map((text) => text.split(' ')[0]);
        expect(format('timestamp', nanos)).toEqual(timestamps);
        expect(parse('timestamp', timestamps, 'strict')).toEqual(nanos);
        expect(parse('timestamp with local time zone', dates.map(isoOf), 'strict')).toEqual(nanos);
        expect(format('date', days)).toEqual(dayTexts);
        expect(parse('date', dayTexts, 'strict')).toEqual(days);
      }),
    );
  });
});

describe('runs of plain values, which are parsed several at a time', () => {
  const upTo = (most, width) => fc.nat(most).map((value) => String(value).padStart(width, '0'));
  const plain = {
    int: digits(9),
    bigint: digits(9),
    'decimal(4,0)': digits(5),
    'decimal(7,2)': fc.tuple(digits(7), digits(2, 2)).map((parts) => parts.join('.')),
    'decimal(15,7)': fc.tuple(digits(2), digits(7, 7)).map((parts) => parts.join('.')),
    date: fc.tuple(upTo(9999, 4), upTo(17, 2), upTo(32, 2)).map((parts) => parts.join('-')),
  };

  test.each(Object.keys(plain))('%s values read as they do alone, with or without a wrong character', (type) => {
    const spoiled = fc
      .tuple(plain[type], fc.nat(15), fc.constantFrom(...'/:.-0x'))
      .map(([text, at, character]) => (at < text.length ? text.slice(0, at) + character + text.slice(at + 1) : text));
    fc.assert(
      fc.property(many(fc.oneof(plain[type], spoiled)), (texts) => {
        const alone = texts.map((text) => parse(type, [text])[0]);
        const valid = texts.filter((_, row) => alone[row] !== null);
        const fourfold = (values) => values.flatMap((value) => [value, value, value, value]);
        expect(parse(type, fourfold(texts))).toEqual(fourfold(alone));
        expect(parse(type, texts)).toEqual(alone);
        expect(parse(type, valid)).toEqual(alone.filter((value) => value !== null));
      }),
      { numRuns: 30 },
    );
  });
});

describe('spellings', () => {
  const INSTANT = 'timestamp with local time zone';

  test.each([
    ['int', ' 12 ', '12', '12'],
    ['int', '12.00', '12', '12'],
    ['int', '-12.9', '-12', null],
    ['int', '1e3', null, null],
    ['int', '', null, null],
    ['bigint', '-9223372036854775808', '-9223372036854775808', '-9223372036854775808'],
    ['boolean', 'TrUe', 'true', 'true'],
    ['boolean', '1', null, null],
    ['double', '1e400', 'Infinity', null],
    ['double', '1.5f', '1.5', null],
    ['double', '1e-99999999999', '0.0', '0.0'],
    ['double', 'inf', null, null],
    ['decimal(5,2)', '999.995', null, null],
    ['decimal(5,2)', '0e99999999999', '0.00', '0.00'],
    ['decimal(5,2)', '1.2.3', null, null],
    ['date', '2021-3-4', '2021-03-04', '2021-03-04'],
    ['date', '2021-02-30', null, null],
    ['date', '1900-02-29', null, null],
    ['date', '2021-03-0x', null, null],
    ['date', '1969-07-20 20:17:40', '1969-07-20', null],
    ['timestamp', '0001-01-01', '0001-01-01 00:00:00', '0001-01-01 00:00:00'],
    ['timestamp', '9999-12-31T23:59:59.9999999999', '9999-12-31 23:59:59.999999999', null],
    ['timestamp', '2021-03-04 24:00:00', null, null],
    ['timestamp', '2021-03-04T05:06:07Z', null, null],
    [INSTANT, '2021-03-04T05:06:07-0830', '2021-03-04 13:36:07.0 UTC', '2021-03-04 13:36:07.0 UTC'],
    [INSTANT, '2021-03-04 05:06:07.5 UTC', '2021-03-04 05:06:07.5 UTC', '2021-03-04 05:06:07.5 UTC'],
    ['varchar(2)', '🐝ñx', '🐝ñ', null],
    ['varchar(2)', 'a   ', 'a ', 'a '],
    ['char(3)', 'a ', 'a', 'a'],
  ])('%s %j', (type, text, lenient, strict) => {
    expect([reformat(type, text, 'lenient'), reformat(type, text, 'strict')]).toEqual([lenient, strict]);
  });

  test('failures are counted, and nulls are none', () => {
    const text = encodeStrings(['1', null, 'x', '2', ''], new Arena());
    expect(parseValues(text, parseType('int'), new Arena(), 'lenient')).toMatchObject({ failures: 2, firstFailure: 2 });
  });
});
