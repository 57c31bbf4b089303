// Bit widths, varints and ORC's bit packing, which fills bytes from the highest bit.

export function bitsOf(value: u64): i32 {
  return 64 - <i32>clz(value);
}

/** The least width that a run's header can name. */
export function storedWidth(bits: i32): i32 {
  if (bits <= 24) return max(bits, 1);
  return bits <= 32 ? (bits + 1) & ~1 : (bits + 7) & ~7;
}

export function widthCode(width: i32): i32 {
  if (width <= 24) return width - 1;
  return width <= 32 ? 11 + (width >>> 1) : 23 + (width >>> 3);
}

export function zigzag(value: i64): u64 {
  return (value << 1) ^ (value >> 63);
}

/** Each of these writers gives the address after what it wrote, and may overwrite 32 bytes from there. */
export function writeBigEndian(out: usize, value: u64, byteLength: i32): usize {
  store<u64>(out, bswap<u64>(value << (64 - 8 * byteLength)));
  return out + byteLength;
}

/** Joins each pair of words into one of twice the width. */
function joinPairs(words: usize, count: i32, width: i32): void {
  store<u64>(words + ((<usize>count) << 3), 0);
  for (let at: usize = 0, end = (<usize>count) << 2; at < end; at += 16) {
    const a = v128.load(words + (at << 1));
    const b = v128.load(words + (at << 1), 16);
    const firsts = v128.shuffle<i64>(a, b, 0, 2);
    v128.store(words + at, v128.or(i64x2.shl(firsts, width), v128.shuffle<i64>(a, b, 1, 3)));
  }
}

/** Packs 64-bit words that fit `width` bits, and destroys them and the 32 bytes after. */
export function packBits(out: usize, words: usize, count: i32, width: i32): usize {
  let wordCount = count;
  let wordBits = width;
  for (; wordBits <= 32; wordBits <<= 1) {
    joinPairs(words, wordCount, wordBits);
    wordCount = (wordCount + 1) >>> 1;
  }
  let target = out;
  let pending: u64 = 0;
  let pendingBits = 0;
  for (let at = words, end = words + ((<usize>wordCount) << 3); at < end; at += 8) {
    const top = load<u64>(at) << (64 - wordBits);
    const joined = pending | (top >>> pendingBits);
    const total = pendingBits + wordBits;
    store<u64>(target, joined);
    target += (total >>> 6) << 3;
    pending = select<u64>((top << 1) << (63 - pendingBits), joined, total >= 64);
    pendingBits = total & 63;
  }
  store<u64>(target, pending);
  // WebAssembly has no instruction that swaps the bytes of a word, but one that shuffles those of a vector.
  for (let at = out; at <= target; at += 16) {
    const pair = v128.load(at);
    v128.store(at, i8x16.shuffle(pair, pair, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8));
  }
  return out + ((count * width + 7) >>> 3);
}
