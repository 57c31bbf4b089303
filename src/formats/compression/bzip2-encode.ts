// A plain bzip2 encoder. Those on npm are under the GPL or install process-wide error handlers.

/** Input per block. Even after the first run-length step it fits the 900,000 bytes that the header declares. */
const BLOCK_INPUT_BYTES = 256 << 10;
const SYMBOLS_PER_SELECTOR = 50;
const MOST_CODE_BITS = 17;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

class BitWriter {
  readonly bytes: number[] = [];
  #pending = 0;
  #pendingBits = 0;

  /** Up to 24 bits, the highest first. */
  write(bits: number, value: number): void {
    this.#pending = (this.#pending << bits) | value;
    for (this.#pendingBits += bits; this.#pendingBits >= 8; this.#pendingBits -= 8) {
      this.bytes.push((this.#pending >>> (this.#pendingBits - 8)) & 0xff);
    }
  }

  /** The 48-bit mark of a block or of the end, and the checksum that follows it. */
  writeMark(high: number, low: number, crc: number): void {
    this.write(24, high);
    this.write(24, low);
    this.write(16, crc >>> 16);
    this.write(16, crc & 0xffff);
  }
}

/** Four equal bytes are followed by a count of further ones. */
function shortenRuns(input: Uint8Array): Uint8Array {
  const output: number[] = [];
  for (let at = 0, run = 1; at < input.length; at += run, run = 1) {
    while (run < 255 && input[at + run] === input[at]) run++;
    for (let i = 0; i < Math.min(run, 4); i++) output.push(input[at]);
    if (run >= 4) output.push(run - 4);
  }
  return Uint8Array.from(output);
}

/** The starts of all rotations in sorted order, by prefix doubling. A rank is the first position of its group. */
function sortRotations(block: Uint8Array): Int32Array {
  const { length } = block;
  let order = Int32Array.from(block.keys()).sort((a, b) => block[a] - block[b]);
  let ranks = Int32Array.from(block);
  for (let step = 0; ; step = Math.max(1, 2 * step)) {
    const refined = new Int32Array(length);
    let groups = 1;
    for (let i = 1; i < length; i++) {
      const [a, b] = [order[i - 1], order[i]];
      const tied = ranks[a] === ranks[b] && ranks[(a + step) % length] === ranks[(b + step) % length];
      refined[b] = tied ? refined[a] : i;
      if (!tied) groups++;
    }
    ranks = refined;
    const sortedBytes = Math.max(1, 2 * step);
    if (groups === length || sortedBytes >= length) return order;
    const nextFree = Int32Array.from(order.keys());
    const doubled = new Int32Array(length);
    for (const second of order) {
      const start = (second - sortedBytes + length) % length;
      doubled[nextFree[ranks[start]]++] = start;
    }
    order = doubled;
  }
}

/** Symbols 0 and 1 spell runs of the front byte in bijective base 2, and the highest ends the block. */
function moveToFront(bytes: Iterable<number>, used: readonly number[]): number[] {
  const recent = Uint8Array.from(used);
  const symbols: number[] = [];
  let run = 0;
  const endRun = (): void => {
    for (; run > 0; run = (run - 1) >>> 1) symbols.push((run - 1) & 1);
  };
  for (const byte of bytes) {
    if (recent[0] === byte) {
      run++;
      continue;
    }
    endRun();
    const index = recent.indexOf(byte);
    recent.copyWithin(1, 0, index)[0] = byte;
    symbols.push(index + 1);
  }
  endRun();
  symbols.push(used.length + 1);
  return symbols;
}

function huffmanLengths(weights: readonly number[]): number[] {
  const lengths = weights.map(() => 0);
  const trees = weights.map((weight, symbol) => ({ weight, symbols: [symbol] }));
  while (trees.length > 1) {
    const [a, b] = trees.sort((x, y) => x.weight - y.weight).splice(0, 2);
    const symbols = [...a.symbols, ...b.symbols];
    for (const symbol of symbols) lengths[symbol]++;
    trees.push({ weight: a.weight + b.weight, symbols });
  }
  return Math.max(...lengths) <= MOST_CODE_BITS ? lengths : huffmanLengths(weights.map((weight) => 1 + (weight >>> 1)));
}

function canonicalCodes(lengths: readonly number[]): number[] {
  const codes = lengths.map(() => 0);
  for (let bits = 1, code = 0; bits <= MOST_CODE_BITS; bits++, code <<= 1) {
    for (const [symbol, length] of lengths.entries()) if (length === bits) codes[symbol] = code++;
  }
  return codes;
}

function writeUsedBytes(out: BitWriter, used: readonly number[]): void {
  const ranges = new Array<number>(16).fill(0);
  for (const byte of used) ranges[byte >>> 4] |= 0x8000 >>> (byte & 15);
  for (const range of ranges) out.write(1, range === 0 ? 0 : 1);
  for (const range of ranges) if (range !== 0) out.write(16, range);
}

function writeCodeLengths(out: BitWriter, lengths: readonly number[]): void {
  let current = lengths[0];
  out.write(5, current);
  for (const length of lengths) {
    for (; current !== length; current += Math.sign(length - current)) out.write(2, current < length ? 2 : 3);
    out.write(1, 0);
  }
}

/** The format demands two tables or more. One serves the whole block, and is written twice. */
function writeSymbols(out: BitWriter, symbols: readonly number[], alphabetSize: number): void {
  const weights = new Array<number>(alphabetSize).fill(1);
  for (const symbol of symbols) weights[symbol]++;
  const lengths = huffmanLengths(weights);
  const codes = canonicalCodes(lengths);
  const selectors = Math.ceil(symbols.length / SYMBOLS_PER_SELECTOR);
  out.write(3, 2);
  out.write(15, selectors);
  for (let i = 0; i < selectors; i++) out.write(1, 0);
  writeCodeLengths(out, lengths);
  writeCodeLengths(out, lengths);
  for (const symbol of symbols) out.write(lengths[symbol], codes[symbol]);
}

function writeBlock(out: BitWriter, input: Uint8Array, crc: number): void {
  const block = shortenRuns(input);
  const order = sortRotations(block);
  const used = [...new Set(block)].sort((a, b) => a - b);
  const lastBytes = order.map((start) => block[(start + block.length - 1) % block.length]);
  out.writeMark(0x314159, 0x265359, crc);
  out.write(1, 0);
  out.write(24, order.indexOf(0));
  writeUsedBytes(out, used);
  writeSymbols(out, moveToFront(lastBytes, used), used.length + 2);
}

/** One whole bzip2 stream. Streams may be joined end to end. */
export function encodeBzip2(input: Uint8Array): Uint8Array {
  const out = new BitWriter();
  for (const byte of Buffer.from('BZh9')) out.write(8, byte);
  let streamCrc = 0;
  for (let at = 0; at < input.length; at += BLOCK_INPUT_BYTES) {
    const piece = input.subarray(at, at + BLOCK_INPUT_BYTES);
    const crc = ~piece.reduce((sum, byte) => (sum << 8) ^ CRC_TABLE[(sum >>> 24) ^ byte], -1);
    streamCrc = ((streamCrc << 1) | (streamCrc >>> 31)) ^ crc;
    writeBlock(out, piece, crc);
  }
  out.writeMark(0x177245, 0x385090, streamCrc);
  out.write(7, 0);
  return Uint8Array.from(out.bytes);
}
