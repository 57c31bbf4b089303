// The functions that give rows. Each is an array or map to unnest, and the columns to make of an item.

import { isInteger, isText, STRING, VOID } from '../../formats/batch/types.ts';
import { call, field, literal, wrongArguments } from '../../formats/expression/build.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { callUserFunction } from '../../formats/expression/user-function.ts';
import type { Output } from '../plan/plan.ts';
import type { LoadedFunction } from './user-functions.ts';

interface Unnesting {
  readonly list: Expression;
  columns(item: Expression, position: Expression): Output[];
}

interface TableFunction {
  readonly help: string;
  resolve(args: readonly Expression[]): Unnesting | undefined;
}

function members(item: Expression, rename = (name: string, _index: number): string => name): Output[] {
  const fields = item.type.kind === 'struct' ? item.type.fields : [];
  return fields.map(({ name }, index) => ({ name: rename(name, index), value: field(item, name) }));
}

function exploding(help: string, withPosition: boolean): TableFunction {
  return {
    help,
    resolve([list, ...others]) {
      if (others.length > 0 || (list?.type.kind !== 'array' && list?.type.kind !== 'map')) return undefined;
      const columns = (item: Expression, position: Expression): Output[] => [
        ...(withPosition ? [{ name: 'pos', value: position }] : []),
        ...(list.type.kind === 'map' ? members(item) : [{ name: withPosition ? 'val' : 'col', value: item }]),
      ];
      return { list, columns };
    },
  };
}

function ofRows(rows: readonly Expression[][], prefix: string): Unnesting {
  const structs = rows.map((row) => call('struct', row));
  return { list: call('array', structs), columns: (item) => members(item, (_, index) => `${prefix}${index}`) };
}

function extracting(help: string, extract: (text: Expression, key: Expression) => Expression): TableFunction {
  return {
    help,
    resolve([text, ...keys]) {
      const fits = keys.length > 0 && [text, ...keys].every(({ type }) => isText(type) || type.kind === 'void');
      return fits ? ofRows([keys.map((key) => extract(text, key))], 'c') : undefined;
    },
  };
}

function urlPart(url: Expression, part: Expression): Expression {
  const text = (value: string): Expression => literal(STRING, new TextEncoder().encode(value));
  const key = call('regexp_extract', [part, text('^QUERY:(.*)')]);
  return call('if', [
    call('=', [key, text('')]),
    call('parse_url', [url, part]),
    call('parse_url', [url, text('QUERY'), key]),
  ]);
}

export const TABLE_FUNCTIONS: ReadonlyMap<string, TableFunction> = new Map(
  Object.entries<TableFunction>({
    explode: exploding('explode(array or map): a row for each item or entry', false),
    posexplode: exploding('posexplode(array or map): a row for each item or entry, after its position from 0', true),
    inline: {
      help: 'inline(array of structs): a row for each struct, with a column for each field',
      resolve: ([list, ...others]) =>
        others.length === 0 && list?.type.kind === 'array' && list.type.element.kind === 'struct'
          ? { list, columns: (item) => members(item) }
          : undefined,
    },
    stack: {
      help: 'stack(n, x, ...): the values laid out in n rows',
      resolve([count, ...values]) {
        const rowCount = count?.kind === 'literal' && isInteger(count.type) ? Number(count.value) : 0;
        if (rowCount < 1 || rowCount > values.length) return undefined;
        const width = Math.ceil(values.length / rowCount);
        const rowAt = (_: unknown, row: number): Expression[] =>
          Array.from({ length: width }, (_, index) => values[row * width + index] ?? literal(VOID, null));
        return ofRows(Array.from({ length: rowCount }, rowAt), 'col');
      },
    },
    json_tuple: extracting('json_tuple(json, key, ...): one row of the members with these keys', (json, key) =>
      call('json_member', [json, key]),
    ),
    parse_url_tuple: extracting(
      "parse_url_tuple(url, part, ...): one row of parts such as 'HOST' or 'QUERY:key'",
      urlPart,
    ),
  }),
);

export function resolveTableFunction(name: string, args: readonly Expression[], user?: LoadedFunction): Unnesting {
  if (user) return { list: callUserFunction(user, args), columns: (item) => members(item) };
  const { resolve, help } = TABLE_FUNCTIONS.get(name) as TableFunction;
  const resolved = resolve(args);
  if (!resolved) throw wrongArguments(name, args, help);
  return resolved;
}
