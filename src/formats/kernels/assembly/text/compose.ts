// Building text from columns of text. Each call writes `count + 1` offsets, and leaves a null row empty.

import { getBit } from '../shared/bitmap';
import { byteAt, copyBytes, putWord, SPACE } from './bytes';

// A piece is five words: a column's offsets, data and validity, then the address and length of the text before it.
const PIECE_BYTES: usize = 20;

function isValid(validity: usize, row: usize): bool {
  return validity === 0 || getBit(validity, <i32>row);
}

function offsetAt(offsets: usize, row: usize): usize {
  return load<usize>(offsets + row * 4);
}

/** A literal is two words: an address and a length. */
function putLiteral(target: usize, literal: usize): usize {
  return inline.always(copyBytes(target, load<usize>(literal), load<usize>(literal, 4)));
}

function putValue(target: usize, piece: usize, row: usize, nullLiteral: usize): usize {
  if (!isValid(load<usize>(piece, 8), row)) return putLiteral(target, nullLiteral);
  const start = offsetAt(load<usize>(piece), row);
  return copyBytes(target, load<usize>(piece, 4) + start, offsetAt(load<usize>(piece), row + 1) - start);
}

/** `literals` are the text of a null, and the text that ends each row. */
export function joinColumns(
  pieces: usize,
  pieceCount: usize,
  literals: usize,
  validity: usize,
  count: usize,
  offsets: usize,
  data: usize,
): void {
  const lastPiece = pieces + pieceCount * PIECE_BYTES;
  let at = data;
  store<usize>(offsets, 0);
  for (let row: usize = 0; row < count; row++) {
    if (isValid(validity, row)) {
      for (let piece = pieces; piece < lastPiece; piece += PIECE_BYTES) {
        at = inline.always(putValue(putLiteral(at, piece + 12), piece, row, literals));
      }
      at = inline.always(putLiteral(at, literals + 8));
    }
    store<usize>(offsets + row * 4, at - data, 4);
  }
}

/** The piece holds the items, and the text between them. `literals` are a null's text, the end and the start. */
export function joinItems(
  piece: usize,
  lists: usize,
  literals: usize,
  validity: usize,
  count: usize,
  offsets: usize,
  data: usize,
): void {
  let at = data;
  store<usize>(offsets, 0);
  for (let row: usize = 0; row < count; row++) {
    if (isValid(validity, row)) {
      at = putLiteral(at, literals + 16);
      for (let item = offsetAt(lists, row); item < offsetAt(lists, row + 1); item++) {
        if (item > offsetAt(lists, row)) at = inline.always(putLiteral(at, piece + 12));
        at = inline.always(putValue(at, piece, item, literals));
      }
      at = putLiteral(at, literals + 8);
    }
    store<usize>(offsets + row * 4, at - data, 4);
  }
}

// A replacement table has eight bytes for each byte value: what stands for it, and in the last, that text's length.

export function measureReplaced(text: usize, length: usize, table: usize): f64 {
  let total: u64 = 0;
  for (let at = text; at < text + length; at++) total += byteAt(table + byteAt(at) * 8 + 7);
  return <f64>total;
}

/** The offsets change in place. */
export function replaceBytes(text: usize, table: usize, count: usize, offsets: usize, data: usize): void {
  let from = text;
  let at = data;
  for (let row: usize = 1; row <= count; row++) {
    for (const end = text + offsetAt(offsets, row); from < end; from++) {
      const entry = load<u64>(table + byteAt(from) * 8);
      at = putWord(at, entry, <usize>(entry >> 56));
    }
    store<usize>(offsets + row * 4, at - data);
  }
}

/** Adds spaces up to `characters` code points. The offsets change in place. */
export function padText(
  text: usize,
  characters: isize,
  validity: usize,
  count: usize,
  offsets: usize,
  data: usize,
): void {
  let from = text;
  let at = data;
  for (let row: usize = 0; row < count; row++) {
    const end = text + offsetAt(offsets, row + 1);
    let missing = isValid(validity, row) ? characters : 0;
    at = copyBytes(at, from, end - from);
    for (; from < end; from++) missing -= <isize>((byteAt(from) & 0xc0) !== 0x80);
    for (; missing > 0; missing--) store<u8>(at++, SPACE);
    store<usize>(offsets + row * 4, at - data, 4);
  }
}
