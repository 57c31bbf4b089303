import { bothValid, isValid } from '../../batch/bitmap.ts';
import { type Column, fixedColumn } from '../../batch/column.ts';
import { concatColumns } from '../../batch/concat.ts';
import { sameType } from '../../batch/type-text.ts';
import { BOOLEAN, isBytes } from '../../batch/types.ts';
import { KeyIndex } from '../../keys/key-index.ts';
import { broadcast, stepOf, validWhere } from '../columns.ts';
import { ACCEPTED_ORDERS, compareColumns, comparedTypes, EQUAL } from '../compare.ts';
import { onDictionary } from '../dictionary.ts';
import type { Call, EagerFunction, Family, SignatureRule } from '../function.ts';

/** Past this many constants, one look-up beats a comparison with each. */
const MOST_COMPARED_ITEMS = 12;

function comparable(least: number, most: number): SignatureRule {
  return (args) => {
    const parameters = args.length >= least && args.length <= most ? comparedTypes(args) : undefined;
    return parameters && { parameters, result: BOOLEAN };
  };
}

function operator(symbol: string, relation: string): EagerFunction {
  return {
    help: `a ${symbol} b - whether a is ${relation} b`,
    signature: comparable(2, 2),
    body: ([a, b], { length, arena, validity }) =>
      fixedColumn(BOOLEAN, compareColumns(a, b, ACCEPTED_ORDERS[symbol], length, arena), validity),
  };
}

function hasValueAt(column: Column, row: number): boolean {
  return isValid(column.validity, row * stepOf(column));
}

function nullSafeEquals([a, b]: readonly Column[], { length, arena }: Call): Column {
  const flags = compareColumns(a, b, EQUAL, length, arena);
  for (let row = 0; row < length && (a.validity || b.validity); row++) {
    const [hasA, hasB] = [hasValueAt(a, row), hasValueAt(b, row)];
    if (!hasA || !hasB) flags[row] = Number(hasA === hasB);
  }
  return fixedColumn(BOOLEAN, flags);
}

function foundByComparing(subject: Column, items: readonly Column[], { length, arena }: Call): Uint8Array {
  const found = arena.bytes(length).fill(0);
  for (const item of items) {
    const equal = compareColumns(subject, item, EQUAL, length, arena);
    if (item.validity === null) for (let row = 0; row < length; row++) found[row] |= equal[row];
    else for (let row = 0; row < length; row++) if (hasValueAt(item, row)) found[row] |= equal[row];
  }
  return found;
}

function foundByHashing(subject: Column, items: readonly Column[], { length, arena }: Call): Uint8Array {
  const table = new KeyIndex();
  try {
    table.insert([concatColumns(items, arena)], arena);
    const ids = table.find([subject], arena);
    const found = arena.bytes(length);
    for (let row = 0; row < length; row++) found[row] = ~ids[row] >>> 31;
    return found;
  } finally {
    table.free();
  }
}

function isIn([first, ...items]: readonly Column[], call: Call): Column {
  const { length, arena } = call;
  const subject = broadcast(first, length, arena);
  const isKey = (item: Column): boolean =>
    item.length === 1 && (isBytes(item.type) || sameType(item.type, subject.type));
  const hashes = items.length > MOST_COMPARED_ITEMS && items.every(isKey);
  const found = (hashes ? foundByHashing : foundByComparing)(subject, items, call);
  const nullable = items.filter((item) => item.validity !== null);
  const isKnown = (row: number): boolean => found[row] === 1 || nullable.every((item) => hasValueAt(item, row));
  const known = nullable.length > 0 ? validWhere(length, arena, isKnown) : null;
  return fixedColumn(BOOLEAN, found, bothValid(subject.validity, known, length, arena));
}

export const comparison: Family = {
  '= ==': operator('=', 'equal to'),
  '<> !=': operator('<>', 'different from'),
  '<': operator('<', 'less than'),
  '<=': operator('<=', 'at most'),
  '>': operator('>', 'greater than'),
  '>=': operator('>=', 'at least'),
  '<=>': {
    help: 'a <=> b - whether a is equal to b, where NULL equals only NULL',
    signature: comparable(2, 2),
    seesNulls: true,
    body: nullSafeEquals,
  },
  in: {
    help: 'x IN (a, b, ...) - whether x is equal to one of the values',
    signature: comparable(2, Number.POSITIVE_INFINITY),
    lazyBody: (args, scope, type) => {
      const { length, arena } = scope;
      const [subject, ...items] = args.map((arg) => scope.evaluate(arg));
      const isCoded = subject.layout === 'dictionary' && args.slice(1).every(({ kind }) => kind === 'literal');
      const onEntries = (entries: Column, own: Call['arena']): Column =>
        isIn([entries, ...items], { type, length: entries.length, arena: own, validity: null });
      const mapped = isCoded && onDictionary(subject, args, arena, onEntries);
      return mapped || isIn([subject, ...items], { type, length, arena, validity: null });
    },
  },
  between: {
    help: 'x BETWEEN low AND high - whether x is at least low and at most high',
    expand: (args, call) =>
      args.length === 3 ? call('and', [call('>=', [args[0], args[1]]), call('<=', [args[0], args[2]])]) : undefined,
  },
};
