// A greedy Snappy encoder. It works in fragments of 64 KiB, so that a position and an offset take 16 bits.

const FRAGMENT_BYTES: u32 = 1 << 16;
const MOST_TABLE_BITS: u32 = 14;
const TABLE = <u32>memory.data(2 << MOST_TABLE_BITS, 16);
/** The search compares three whole words, so it stops this far from the end. */
const MARGIN_BYTES: u32 = 24;

/** Hashing six bytes finds fewer and longer matches than four, which is quicker to write and to read. */
function slotOf(word: u64, shift: u64): u32 {
  return TABLE + ((<u32>(((word << 16) * 0x9e3779b185ebca87) >>> shift)) << 1);
}

function writeLiteral(target: u32, source: u32, length: u32): u32 {
  if (length <= 16) {
    store<u8>(target, (length - 1) << 2);
    v128.store(target, v128.load(source), 1);
    return target + select<u32>(1 + length, 0, length);
  }
  const lengthBytes: u32 = length <= 60 ? 0 : length <= 256 ? 1 : 2;
  store<u32>(target, lengthBytes === 0 ? (length - 1) << 2 : ((59 + lengthBytes) << 2) | ((length - 1) << 8));
  memory.copy(target + 1 + lengthBytes, source, length);
  return target + 1 + lengthBytes + length;
}

function writeCopy(target: u32, offset: u32, length: u32): u32 {
  for (; length > 64; length -= 60, target += 3) store<u32>(target, 2 | (59 << 2) | (offset << 8));
  const isShort = <u32>(length < 12) & <u32>(offset < 2048);
  const short = 1 | ((length - 4) << 2) | ((offset >>> 8) << 5);
  store<u32>(target, select<u32>(short, 2 | ((length - 1) << 2), isShort) | (offset << 8));
  return target + 3 - isShort;
}

/** Up to three words. The next search waits for this, and words give it sooner than a vector would. */
function shortMatchLength(source: u32, earlier: u32, firstDiffering: u64): u32 {
  const second = load<u64>(source, 8) ^ load<u64>(earlier, 8);
  const third = load<u64>(source, 16) ^ load<u64>(earlier, 16);
  const laterBits = select<u64>(64 + ctz(third), ctz(second), second === 0);
  return <u32>select<u64>(64 + laterBits, ctz(firstDiffering), firstDiffering === 0) >>> 3;
}

function matchLength(source: u32, earlier: u32, end: u32): u32 {
  let length: u32 = 0;
  let differing: u32;
  do {
    differing = i8x16.bitmask(i8x16.ne(v128.load(source + length), v128.load(earlier + length)));
    length += ctz(differing | 0x10000);
  } while (differing === 0 && source + length < end);
  return min<u32>(length, end - source);
}

function encodeFragment(start: u32, end: u32, target: u32): u32 {
  const tableBits = max<u32>(8, min<u32>(MOST_TABLE_BITS, 32 - clz<u32>(end - start)));
  const shift = <u64>(64 - tableBits);
  memory.fill(TABLE, 0, 2 << tableBits);
  let written = start;
  let source = start + 1;
  // The step grows while nothing matches, so bytes that do not compress are passed quickly.
  let misses: u32 = 16;
  while (source + MARGIN_BYTES <= end) {
    const word = load<u64>(source);
    const slot = inline.always(slotOf(word, shift));
    const earlier = start + <u32>load<u16>(slot);
    store<u16>(slot, source - start);
    const differing = load<u64>(earlier) ^ word;
    if (<u32>differing !== 0) {
      source += misses >>> 4;
      misses += misses >>> 4;
      continue;
    }
    let length = inline.always(shortMatchLength(source, earlier, differing));
    if (length === MARGIN_BYTES) length += inline.always(matchLength(source + length, earlier + length, end));
    target = inline.always(writeLiteral(target, written, source - written));
    target = inline.always(writeCopy(target, source - earlier, length));
    source += length;
    written = source;
    misses = 16;
    store<u16>(inline.always(slotOf(load<u64>(source - 2), shift)), source - 2 - start);
  }
  return writeLiteral(target, written, end - written);
}

/** Writes the elements for the bytes from `source` to `end`, and gives the address after them. */
export function encodeSnappy(source: u32, end: u32, target: u32): u32 {
  for (; source < end; source += FRAGMENT_BYTES)
    target = encodeFragment(source, min<u32>(source + FRAGMENT_BYTES, end), target);
  return target;
}
