// CRC-32's polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so its 32nd power. A byte can therefore be replaced
// by XORing it into four later ones, which needs no table and no carry-less multiplication (S. Russell, "Chorba", 2024).

const UNIT_BYTES: usize = 4;
const REMAINDER_BYTES: usize = 300 * UNIT_BYTES;

/** What earlier bytes add to the 16 that lie `REMAINDER_BYTES` after `behind`. */
function carried(behind: usize): v128 {
  const far = v128.xor(v128.load(behind), v128.load(behind, 89 * UNIT_BYTES));
  return v128.xor(far, v128.xor(v128.load(behind, 117 * UNIT_BYTES), v128.load(behind, 155 * UNIT_BYTES)));
}

/**
 * Writes `REMAINDER_BYTES` to `target` whose CRC, from a clear register, is that of the bytes after `sum`. It spoils the
 * bytes, of which there must be more than twice that many.
 */
export function foldCrc32(start: usize, end: usize, sum: u32, target: usize): void {
  const last = end - REMAINDER_BYTES;
  store<u32>(start, load<u32>(start) ^ ~sum);
  memory.copy(target, last, REMAINDER_BYTES);
  memory.fill(start - REMAINDER_BYTES, 0, REMAINDER_BYTES);
  for (let behind = start - REMAINDER_BYTES; behind < last - REMAINDER_BYTES; behind += 32) {
    v128.store(behind, v128.xor(v128.load(behind, REMAINDER_BYTES), inline.always(carried(behind))), REMAINDER_BYTES);
    const next = behind + 16;
    v128.store(next, v128.xor(v128.load(next, REMAINDER_BYTES), inline.always(carried(next))), REMAINDER_BYTES);
  }
  memory.fill(last, 0, REMAINDER_BYTES);
  for (let at: usize = 0; at < REMAINDER_BYTES; at += 16) {
    v128.store(target + at, v128.xor(v128.load(target + at), inline.always(carried(last - REMAINDER_BYTES + at))));
  }
}
