import { corrupt } from '../errors.ts';

/** Reads bytes in order. Passing `end` is an error, so lengths taken from the bytes need no other check. */
export class ByteReader {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  at = 0;
  end: number;
  /** The upper 32 bits of the last 64-bit integer read, so that no bigint is made for it. */
  high = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.end = bytes.length;
  }

  /** Moves past `length` bytes, and gives the position of the first. */
  pass(length: number): number {
    const { at } = this;
    if (!(length >= 0 && length <= this.end - at)) throw corrupt('a value runs past the end of its record');
    this.at = at + length;
    return at;
  }

  byte(): number {
    return this.bytes[this.pass(1)];
  }

  /** Big-endian, as Java writes it. */
  int32(): number {
    return this.view.getInt32(this.pass(4));
  }

  take(length: number): Uint8Array {
    return this.bytes.subarray(this.pass(length), this.at);
  }

  /** The lower 32 bits of one of Hadoop's variable-length integers. */
  vlong(): number {
    const first = (this.byte() << 24) >> 24;
    if (first >= -112) {
      this.high = first >> 31;
      return first;
    }
    const flip = first < -120 ? -1 : 0;
    let low = 0;
    let high = 0;
    for (let at = this.pass(flip ? -120 - first : -112 - first); at < this.at; at++) {
      high = (high << 8) | (low >>> 24);
      low = (low << 8) | this.bytes[at];
    }
    this.high = high ^ flip;
    return low ^ flip;
  }

  vint(): number {
    return this.#narrowed(this.vlong());
  }

  /** The lower 32 bits of one of Avro's zigzag integers. */
  zigzagLong(): number {
    let low = 0;
    let high = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      if (shift > 63) throw corrupt('an integer is longer than 64 bits');
      byte = this.byte();
      if (shift < 32) low |= (byte & 0x7f) << shift;
      if (shift >= 28) high |= shift === 28 ? (byte & 0x7f) >>> 4 : (byte & 0x7f) << (shift - 32);
    }
    const flip = -(low & 1);
    this.high = (high >>> 1) ^ flip;
    return ((low >>> 1) | (high << 31)) ^ flip;
  }

  zigzagInt(): number {
    return this.#narrowed(this.zigzagLong());
  }

  #narrowed(low: number): number {
    if (this.high !== low >> 31) throw corrupt('an integer is longer than 32 bits');
    return low;
  }
}
