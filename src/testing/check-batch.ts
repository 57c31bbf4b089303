// The rules of the batch layout, as checks for a codec's tests.

import assert from 'node:assert/strict';
import type { Batch } from '../formats/batch/batch.ts';
import { bitmapBytes, isValid } from '../formats/batch/bitmap.ts';
import { byteWidth, type Column } from '../formats/batch/column.ts';
import { type Scalar, scalarAt } from '../formats/batch/scalar.ts';
import { formatType } from '../formats/batch/type-text.ts';
import { childTypes, type DataType, isBytes, itemType } from '../formats/batch/types.ts';

function checkOffsets({ length, validity }: Column, offsets: Int32Array, end: number, name: string): void {
  assert.equal(offsets.length, length + 1, `${name} needs one more offset than rows`);
  assert.deepEqual([offsets[0], offsets[length]], [0, end], `the offsets of ${name} must span its contents`);
  for (let row = 0; row < length; row++) {
    const size = offsets[row + 1] - offsets[row];
    if (size < 0 || (size > 0 && !isValid(validity, row))) assert.fail(`row ${row} of ${name} has the length ${size}`);
  }
}

function checkChildren(column: Column & { readonly children: readonly Column[] }, name: string): void {
  const types = childTypes(column.type);
  assert.equal(column.children.length, types.length, `${name} needs a child for each member`);
  for (const [index, child] of column.children.entries()) {
    checkColumn(child, types[index], column.length, `${name}.${index}`);
    for (let row = 0; row < column.length; row++) {
      const isPresent = isValid(column.validity, row) && (column.layout !== 'union' || column.tags[row] === index);
      if (!isPresent && isValid(child.validity, row)) assert.fail(`row ${row} of ${name}.${index} must be null`);
    }
  }
}

function checkColumn(column: Column, type: DataType, length: number, name: string): void {
  assert.equal(formatType(column.type), formatType(type), `the type of ${name}`);
  assert.equal(column.length, length, `the length of ${name}`);
  if (column.validity) assert.equal(column.validity.length, bitmapBytes(length), `the bitmap of ${name}`);
  switch (column.layout) {
    case 'fixed':
      assert.equal(column.values.byteLength, length * byteWidth(type), `the values of ${name}`);
      break;
    case 'bytes':
      assert.ok(isBytes(type), `${name} cannot be laid out as bytes`);
      checkOffsets(column, column.offsets, column.data.length, name);
      break;
    case 'dictionary': {
      const { dictionary, codes } = column;
      checkOffsets(dictionary, dictionary.offsets, dictionary.data.length, `the dictionary of ${name}`);
      assert.equal(codes.length, length, `the codes of ${name}`);
      const inRange = codes.every((code) => code >= 0 && code < dictionary.length);
      assert.ok(inRange, `the codes of ${name} must lie in its dictionary`);
      break;
    }
    case 'list':
      assert.ok(type.kind === 'array' || type.kind === 'map', `${name} cannot be laid out as a list`);
      checkOffsets(column, column.offsets, column.items.length, name);
      checkColumn(column.items, itemType(type), column.items.length, `${name}[]`);
      break;
    default:
      checkChildren(column, name);
  }
}

/** Throws an AssertionError if a batch breaks a rule of its layout. */
export function checkBatch(batch: Batch): void {
  for (const [index, { name, type }] of batch.schema.fields.entries()) {
    checkColumn(batch.columns[index], type, batch.numRows, name);
  }
}

function detached(scalar: Scalar | null): Scalar | null {
  if (scalar instanceof Uint8Array) return Uint8Array.from(scalar);
  return Array.isArray(scalar) ? scalar.map(detached) : scalar;
}

/** Checks the batches, and gives their rows as stored values, which compare exactly whatever the layout. */
export function scalarRows(batches: Iterable<Batch>): (Scalar | null)[][] {
  return [...batches].flatMap((batch) => {
    checkBatch(batch);
    return Array.from({ length: batch.numRows }, (_, row) =>
      batch.columns.map((column) => detached(scalarAt(column, row))),
    );
  });
}
