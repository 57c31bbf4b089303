import { expect, test } from 'vitest';
import { lzoCodec } from '../../../src/formats/compression/lzo.ts';

const END = '110000';
const inflate = (hex, mostBytes = 1 << 16) =>
  Buffer.from(lzoCodec.decompress(Buffer.from(hex.replaceAll(' ', ''), 'hex'), mostBytes)).toString();
/** 'abcd', then its last byte 20,434 more times. */
const LONG = `15 61626364 20 ${'00'.repeat(80)} 01`;

test.each([
  ['no bytes', END, ''],
  ['first literals', `14 616263 ${END}`, 'abc'],
  ['a long run of literals', `00 02 ${'61'.repeat(20)} ${END}`, 'a'.repeat(20)],
  ['a match that overlaps itself, then literals', `13 6162 86 00 7879 ${END}`, 'abababaxy'],
  ['a match of two bytes', `13 6162 04 00 ${END}`, 'abab'],
  ['a match of three bytes after a run', `${LONG} 0000 01 77787978 00 00 ${END}`, `abc${'d'.repeat(20_435)}wxyxddd`],
  ['a far match', `${LONG} 0000 11 583f ${END}`, `abc${'d'.repeat(20_435)}abc`],
  ['joined streams', `12 61 ${END} 12 62 ${END}`, 'ab'],
])('%s', (_, block, expected) => {
  expect(inflate(block)).toBe(expected);
});

test.each([
  ['no end marker', '14 616263', 100],
  ['a match before the start', `13 6162 9c 00 ${END}`, 100],
  ['too much output', `${LONG} 0000 ${END}`, 100],
])('%s is damage', (_, block, mostBytes) => {
  expect(() => inflate(block, mostBytes)).toThrow(expect.objectContaining({ code: 'CORRUPT_FILE' }));
});
