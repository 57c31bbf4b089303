// Finding a batch's distinct keys without hashing, where its columns are dictionary codes or integers in a small range.

import type { Arena } from '../batch/arena.ts';
import { isValid, type Validity } from '../batch/bitmap.ts';
import { asWords, type Column, isWide } from '../batch/column.ts';
import { isFloating } from '../batch/types.ts';

/** The possible keys must be this many times fewer than the rows. */
const LEAST_ROWS_PER_KEY = 2;

/** A column as `words[row * stride] - least`, which is below `count`. */
interface Digits {
  readonly words: Int32Array;
  readonly stride: number;
  readonly least: number;
  readonly count: number;
  readonly validity: Validity;
}

export interface FewKeys {
  /** The first row with each key, in order. A key may still come twice, since a dictionary may repeat itself. */
  readonly firstRows: Int32Array;
  /** For each row, the place in `firstRows` of one with its key. */
  readonly places: Int32Array;
}

function rangeOf(words: Int32Array, stride: number, validity: Validity, mostKeys: number): Digits | undefined {
  let least = 2 ** 31 - 1;
  let most = -(2 ** 31);
  for (let row = 0, at = 0; at < words.length; row++, at += stride) {
    const value = words[at];
    const isNew = value < least || value > most || (stride === 2 && words[at + 1] !== value >> 31);
    if (!isNew || !isValid(validity, row)) continue;
    least = Math.min(least, value);
    most = Math.max(most, value);
    if (most - least >= mostKeys || (stride === 2 && words[at + 1] !== value >> 31)) return undefined;
  }
  return { words, stride, least, count: Math.max(most - least + 1, 0), validity };
}

function digitsOf(column: Column, mostKeys: number, arena: Arena): Digits | undefined {
  const { type, validity } = column;
  if (column.layout === 'dictionary') {
    return { words: column.codes, stride: 1, least: 0, count: column.dictionary.length, validity };
  }
  if (column.layout !== 'fixed' || isFloating(type) || isWide(type)) return undefined;
  const { values } = column;
  if (values.BYTES_PER_ELEMENT >= 4) return rangeOf(asWords(values), values.BYTES_PER_ELEMENT / 4, validity, mostKeys);
  const widened = arena.int32(column.length);
  widened.set(values as Int16Array);
  return rangeOf(widened, 1, validity, mostKeys);
}

/** NULL is one more digit. */
function radixOf({ count, validity }: Digits): number {
  return validity === null ? count : count + 1;
}

function appendDigits(numbers: Int32Array, digits: Digits): void {
  const { words, stride, least, count, validity } = digits;
  const radix = radixOf(digits);
  if (validity === null && stride === 1) {
    for (let row = 0; row < numbers.length; row++) numbers[row] = Math.imul(numbers[row], radix) + words[row] - least;
    return;
  }
  for (let row = 0, at = 0; row < numbers.length; row++, at += stride) {
    numbers[row] = Math.imul(numbers[row], radix) + (isValid(validity, row) ? words[at] - least : count);
  }
}

/** Replaces each number with its place among the distinct ones, and returns the rows where those first appear. */
function renumber(numbers: Int32Array, possible: number, arena: Arena): Int32Array {
  const places = arena.int32(possible).fill(-1);
  const firstRows = arena.int32(possible);
  let distinct = 0;
  for (let row = 0; row < numbers.length; row++) {
    let place = places[numbers[row]];
    if (place < 0) {
      place = distinct++;
      places[numbers[row]] = place;
      firstRows[place] = row;
    }
    numbers[row] = place;
  }
  return firstRows.subarray(0, distinct);
}

export function findFewKeys(columns: readonly Column[], arena: Arena): FewKeys | undefined {
  const mostKeys = columns[0].length / LEAST_ROWS_PER_KEY;
  const allDigits: Digits[] = [];
  let possible = 1;
  for (const column of columns) {
    const digits = digitsOf(column, mostKeys / possible, arena);
    possible *= digits ? radixOf(digits) : 1;
    if (!digits || possible > mostKeys) return undefined;
    allDigits.push(digits);
  }
  const places = arena.int32(columns[0].length).fill(0);
  for (const digits of allDigits) appendDigits(places, digits);
  return { firstRows: renumber(places, possible, arena), places };
}
