// The kernels of assembly/text, where each is described. Numbers that are not counts are addresses.

import { isWide } from '../batch/column.ts';
import { type DataType, isFloating } from '../batch/types.ts';
import { heap } from './heap.ts';
import { kernelModule } from './load.ts';

type SpanArguments = [spans: number, stride: number, count: number];
type ParseArguments = [...SpanArguments, outcomes: number, flags: number];
type ColumnArguments = [count: number, offsets: number, data: number];

interface TextKernels {
  powerTable(): number;
  spansOfRanges(data: number, starts: number, ends: number, validity: number, count: number, spans: number): void;
  measureSpans(...args: SpanArguments): number;
  setNullMarker(address: number, length: number): void;
  parseFixed(...args: [...ParseArguments, values: number, kind: number, precision: number, scale: number]): number;
  parseText(
    ...args: [...ParseArguments, offsets: number, data: number, mostCharacters: number, escapeByte: number]
  ): number;
  formatFixed(
    kind: number,
    values: number,
    validity: number,
    count: number,
    scale: number,
    dropsZeros: boolean,
    offsets: number,
    data: number,
  ): void;
  findLines(text: number, length: number, starts: number, ends: number): number;
  findGrid(text: number, length: number, delimiter: number, escapeByte: number, positions: number): number;
  lastGridLines(): number;
  setSeparator(address: number, length: number, escapeByte: number): void;
  splitFields(...args: [...SpanArguments, width: number, takesRest: boolean, fields: number]): void;
  splitItems(...args: [...SpanArguments, offsets: number, items: number]): number;
  markNulls(...args: [...SpanArguments, validity: number]): number;
  findCsvRecords(text: number, length: number, starts: number, ends: number): number;
  splitCsv(...args: [...SpanArguments, width: number, skipsSpaces: boolean, fields: number, counts: number]): void;
  quoteFields(text: number, validity: number, ...output: ColumnArguments): void;
  findLostDigits(...args: [...SpanArguments, scale: number]): number;
  findValues(text: number, length: number, starts: number, ends: number): number;
  splitObjects(...args: [...SpanArguments, names: number, width: number, fields: number, faults: number]): void;
  splitMembers(...args: [...SpanArguments, hasKeys: boolean, offsets: number, members: number, faults: number]): number;
  unquoteStrings(...args: [...SpanArguments, faults: number]): void;
  setQuoting(separator: number, quote: number, escapeByte: number): void;
  splitQuoted(...args: [...SpanArguments, width: number, fields: number, unclosed: number]): void;
  joinColumns(pieces: number, pieceCount: number, literals: number, validity: number, ...output: ColumnArguments): void;
  joinItems(piece: number, lists: number, literals: number, validity: number, ...output: ColumnArguments): void;
  measureReplaced(text: number, length: number, table: number): number;
  replaceBytes(text: number, table: number, ...output: ColumnArguments): void;
  padText(text: number, characters: number, validity: number, ...output: ColumnArguments): void;
}

export const textKernels: () => TextKernels = kernelModule('text');

export const OUTCOME = { parsed: 0, null: 1, failed: 2, undecided: 3 } as const;
export const JSON_FAULT = { malformed: 1, unknownKey: 2 } as const;
export const PARSE_FLAG = { strict: 1, blanksAround: 2, emptyIsNull: 4, shortBooleans: 8, unpadded: 16 } as const;

const KINDS = [
  'boolean',
  'tinyint',
  'smallint',
  'int',
  'bigint',
  'float',
  'double',
  'decimal',
  'wide decimal',
  'date',
  'timestamp',
  'instant',
];
const LEAST_POWER = -343;
const MOST_POWER = 324;
let hasPowers = false;

function fillPowerTable(): void {
  const table = textKernels().powerTable() / 8;
  for (let exponent = LEAST_POWER; exponent <= MOST_POWER; exponent++) {
    const power = 10n ** BigInt(Math.abs(exponent));
    const shift = BigInt(127 - Math.floor(exponent * Math.log2(10)));
    const leadingBits = exponent < 0 ? (1n << shift) / power : power << shift;
    heap.i64.set([leadingBits, leadingBits >> 64n], table + 2 * (exponent - LEAST_POWER));
  }
  hasPowers = true;
}

/** Readies the kernels for a fixed-width type, and gives their number for it. */
export function prepareKind(type: DataType): number {
  if (isFloating(type) && !hasPowers) fillPowerTable();
  return KINDS.indexOf(type.kind === 'decimal' && isWide(type) ? 'wide decimal' : type.kind);
}
