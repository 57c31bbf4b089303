/** Writes seven bits to a byte, the lowest first, and gives the address after them. */
export function writeVarint(target: usize, value: u64): usize {
  let at = target;
  let rest = value;
  for (; rest >= 0x80; rest >>= 7) store<u8>(at++, <u8>rest | 0x80);
  store<u8>(at, <u8>rest);
  return at + 1;
}
