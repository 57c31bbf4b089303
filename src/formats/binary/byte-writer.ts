import type { Arena } from '../batch/arena.ts';

const FIRST_BYTES = 256;
/** From this length on, a call to `set` is quicker than a loop. */
const LONG_COPY_BYTES = 48;

/** Appends bytes to a buffer that grows inside an arena. */
export class ByteWriter {
  readonly #arena: Arena;
  bytes: Uint8Array;
  view: DataView;
  length = 0;

  constructor(arena: Arena, expectedBytes = FIRST_BYTES) {
    this.#arena = arena;
    this.bytes = arena.bytes(expectedBytes);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, expectedBytes);
  }

  /** Makes room for `length` more bytes, and gives the position of the first. It may replace `bytes` and `view`. */
  claim(length: number): number {
    const at = this.length;
    if (at + length > this.bytes.length) this.#grow(at + length);
    this.length = at + length;
    return at;
  }

  byte(value: number): void {
    const at = this.claim(1);
    this.bytes[at] = value;
  }

  /** Big-endian, as Java writes it. */
  int32(value: number): void {
    const at = this.claim(4);
    this.view.setInt32(at, value);
  }

  /** Little-endian, as columns hold it. */
  word(value: number): void {
    const at = this.claim(4);
    this.view.setInt32(at, value, true);
  }

  copy(source: Uint8Array, start = 0, end: number = source.length): void {
    const shift = this.claim(end - start) - start;
    const { bytes } = this;
    if (end - start >= LONG_COPY_BYTES) bytes.set(source.subarray(start, end), start + shift);
    else for (let at = start; at < end; at++) bytes[at + shift] = source[at];
  }

  copyReversed(source: Uint8Array, start: number, length: number): void {
    const last = this.claim(length) + length - 1;
    for (let i = 0; i < length; i++) this.bytes[last - i] = source[start + i];
  }

  /** One of Hadoop's variable-length integers, from its two halves. */
  vlong(low: number, high: number = low >> 31): void {
    const flip = high >> 31;
    if (high === low >> 31 && low >= -112 && low <= 127) {
      this.byte(low);
      return;
    }
    const length = high === flip ? 4 - (Math.clz32(low ^ flip) >>> 3) : 8 - (Math.clz32(high ^ flip) >>> 3);
    this.byte((flip ? -120 : -112) - length);
    for (let i = length - 1; i >= 0; i--) this.byte(((i < 4 ? low : high) ^ flip) >>> (8 * (i & 3)));
  }

  /** One of Avro's zigzag integers, from its two halves. */
  zigzag(low: number, high: number = low >> 31): void {
    let restHigh = ((high << 1) | (low >>> 31)) ^ (high >> 31);
    let restLow = (low << 1) ^ (high >> 31);
    while (restHigh !== 0 || restLow >>> 7 !== 0) {
      this.byte(restLow | 0x80);
      restLow = (restLow >>> 7) | (restHigh << 25);
      restHigh >>>= 7;
    }
    this.byte(restLow);
  }

  written(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  #grow(neededBytes: number): void {
    const grown = this.#arena.bytes(Math.max(neededBytes, 2 * this.bytes.length));
    grown.set(this.written());
    this.bytes = grown;
    this.view = new DataView(grown.buffer, grown.byteOffset, grown.length);
  }
}
