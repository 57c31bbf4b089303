// Hive's 32-bit Murmur3. Unlike the original, it extends the sign of the bytes after the last whole word.

const SEED = 104_729;

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function scramble(word: number): number {
  return Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
}

function absorb(hash: number, word: number): number {
  return (Math.imul(rotate(hash ^ scramble(word), 13), 5) + 0xe6546b64) | 0;
}

function finish(hash: number, byteLength: number): number {
  const first = hash ^ byteLength;
  const second = Math.imul(first ^ (first >>> 16), 0x85ebca6b);
  const third = Math.imul(second ^ (second >>> 13), 0xc2b2ae35);
  return third ^ (third >>> 16);
}

export function viewOf({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

export function murmurBytes(bytes: DataView, start: number, end: number): number {
  let hash = SEED;
  let at = start;
  for (; at + 4 <= end; at += 4) hash = absorb(hash, bytes.getInt32(at, true));
  let tail = 0;
  for (let shift = 0; at < end; at++, shift += 8) tail ^= bytes.getInt8(at) << shift;
  return finish(hash ^ scramble(tail), end - start);
}

/** Hashes the big-endian bytes of each value, which is 2, 4 or 8 bytes wide. */
export function murmurValues(values: ArrayBufferView, width: number, hashes: Int32Array): void {
  const view = viewOf(values);
  for (let row = 0, at = 0; row < hashes.length; row++, at += width) {
    let hash = SEED;
    if (width === 8) hash = absorb(hash, view.getInt32(at + 4));
    hash =
      width === 2 ? hash ^ scramble(view.getInt8(at + 1) ^ (view.getInt8(at) << 8)) : absorb(hash, view.getInt32(at));
    hashes[row] = finish(hash, width);
  }
}
