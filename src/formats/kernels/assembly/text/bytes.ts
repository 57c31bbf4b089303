export const LF: u32 = 0x0a;
export const CR: u32 = 0x0d;
export const SPACE: u32 = 0x20;
export const QUOTE: u32 = 0x22;
export const PLUS: u32 = 0x2b;
export const MINUS: u32 = 0x2d;
export const POINT: u32 = 0x2e;
export const ZERO: u32 = 0x30;
export const COLON: u32 = 0x3a;
/** Set in an ASCII letter, it gives the lower case. */
export const LOWER_CASE: u32 = 0x20;

export function byteAt(at: usize): u32 {
  return <u32>load<u8>(at);
}

/** Eight bytes from `at`, with those past `length` cleared. */
export function firstBytes(at: usize, length: usize): u64 {
  const word = load<u64>(at);
  return length >= 8 ? word : word & (((<u64>1) << (<u64>length * 8)) - 1);
}

export function hasBytes(at: usize, expected: usize, length: usize): bool {
  for (let i: usize = 0; i < length; i++) if (byteAt(at + i) !== byteAt(expected + i)) return false;
  return true;
}

/** Gives the end of the copy. It may write up to 16 bytes past that. */
export function copyBytes(target: usize, source: usize, length: usize): usize {
  v128.store(target, v128.load(source));
  for (let done: usize = 16; done < length; done += 16) v128.store(target + done, v128.load(source + done));
  return target + length;
}

export function putByte(target: usize, byte: u32): usize {
  store<u8>(target, byte);
  return target + 1;
}

/** Writes up to eight bytes, held with the first in the lowest bits. */
export function putWord(target: usize, word: u64, length: usize): usize {
  store<u64>(target, word);
  return target + length;
}

export function skipBlanks(start: usize, end: usize): usize {
  let at = start;
  while (at < end && byteAt(at) <= SPACE) at++;
  return at;
}

export function dropBlanks(start: usize, end: usize): usize {
  let at = end;
  while (at > start && byteAt(at - 1) <= SPACE) at--;
  return at;
}

export function skipSign(start: usize, end: usize): usize {
  return start < end && (byteAt(start) === MINUS || byteAt(start) === PLUS) ? start + 1 : start;
}
