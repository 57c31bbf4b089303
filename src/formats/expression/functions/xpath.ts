// XPath 1.0 over XML text. The parser reads no document type, so it fetches and expands no entities.

import { createRequire } from 'node:module';
import { BIGINT, BOOLEAN, type DataType, DOUBLE, FLOAT, INT, isInteger, SMALLINT, STRING } from '../../batch/types.ts';
import { messageOf, SkepError } from '../../errors.ts';
import { castColumn } from '../cast.ts';
import { type EagerFunction, type Family, STRINGS, takes } from '../function.ts';
import { memoized, type RowResult, rowWise } from '../row-wise.ts';

interface Context {
  readonly node: unknown;
}

/** What the `xpath` package's `parse` gives, which its own types leave out. */
interface Path {
  select(context: Context): { nodeValue: string | null }[];
  evaluateString(context: Context): string;
  evaluateNumber(context: Context): number;
  evaluateBoolean(context: Context): boolean;
}

const require = createRequire(import.meta.url);
const parsePath = memoized((path): Path => require('xpath').parse(path));

function parseDocument(xml: string): unknown {
  const { DOMParser, onWarningStopParsing } = require('@xmldom/xmldom');
  return new DOMParser({ onError: onWarningStopParsing }).parseFromString(xml, 'text/xml');
}

function query(help: string, type: DataType, select: (path: Path, context: Context) => RowResult): EagerFunction {
  return {
    help,
    signature: takes([STRING, STRING], type),
    body: rowWise((xml: string, path: string) => {
      try {
        return xml === '' || path === '' ? null : select(parsePath(path), { node: parseDocument(xml) });
      } catch (cause) {
        throw new SkepError('INVALID_VALUE', `cannot apply the XPath '${path}': ${messageOf(cause)}`, { cause });
      }
    }),
  };
}

/** What is not a number is NaN, or 0 as an integer. */
function numberQuery(name: string, type: DataType): EagerFunction {
  const help = `${name}(xml, path) - the result as a ${type.kind.toUpperCase()} number`;
  const { body } = query(help, DOUBLE, (path, context) => {
    const value = path.evaluateNumber(context);
    return isInteger(type) && Number.isNaN(value) ? 0 : value;
  });
  return {
    help,
    signature: takes([STRING, STRING], type),
    body: (args, call) => castColumn(body(args, { ...call, type: DOUBLE }), type, call.arena, 'lenient'),
  };
}

export const xpath: Family = {
  xpath: query('xpath(xml, path) - the texts and attribute values that the path selects', STRINGS, (path, context) =>
    path.select(context).flatMap(({ nodeValue }) => nodeValue ?? []),
  ),
  xpath_string: query('xpath_string(xml, path) - the text of the first node selected', STRING, (path, context) =>
    path.evaluateString(context),
  ),
  xpath_boolean: query(
    'xpath_boolean(xml, path) - whether the path is true or selects a node',
    BOOLEAN,
    (path, context) => path.evaluateBoolean(context),
  ),
  xpath_short: numberQuery('xpath_short', SMALLINT),
  xpath_int: numberQuery('xpath_int', INT),
  xpath_long: numberQuery('xpath_long', BIGINT),
  xpath_float: numberQuery('xpath_float', FLOAT),
  'xpath_double xpath_number': numberQuery('xpath_double', DOUBLE),
};
