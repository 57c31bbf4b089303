import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatSchema, parseSchema, parseType } from '../../../src/formats/batch/type-text.ts';
import { arbitrarySchema } from '../../../src/testing/index.ts';

test('a schema reads back from its text', () => {
  fc.assert(fc.property(arbitrarySchema(), (schema) => void expect(parseSchema(formatSchema(schema))).toEqual(schema)));
});

test('types are read in any case and spacing, with Hive’s defaults and synonyms', () => {
  expect(formatSchema(parseSchema(' a  Integer,\n`b c` DECIMAL, d:Map < STRING , double precision > '))).toBe(
    'a int, `b c` decimal(10,0), d map<string,double>',
  );
});

test.each([
  ['a INTEGR', /unknown type 'integr'/],
  ['a ARRAY<INT', /expected '>' at character 12/],
  ['a DECIMAL(39,0)', /precision from 1 to 38/],
  ['a INT, a INT', /two columns named 'a'/],
  ['a VARCHAR', /a length in brackets/],
])('%s is refused', (text, message) => {
  expect(() => parseSchema(text)).toThrow(message);
});

test('deep nesting is refused by its limit', () => {
  expect(() => parseType('array<'.repeat(100_000))).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' }));
});
