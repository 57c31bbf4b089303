import type { Scratch } from '../../kernels/scratch.ts';
import { checkLimit } from '../../limits.ts';

/** Memory for kernels that is used again and again, and grows to the most that was asked of it. */
export class Region {
  readonly #scratch: Scratch;
  #capacity = -1;
  /** Changes when the region grows. */
  address = 0;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  /** Makes room for `byteLength` bytes, of which the first `keptBytes` stay as they are, and gives the address. */
  reserve(byteLength: number, keptBytes = 0): number {
    if (!(byteLength <= this.#capacity)) {
      checkLimit('columnBytes', byteLength);
      this.#capacity = Math.ceil(byteLength * (keptBytes > 0 ? 1.5 : 1.125));
      this.address = this.#scratch.resize(this.address, this.#capacity, keptBytes);
    }
    return this.address;
  }

  /** Makes room for `moreBytes` after the first `keptBytes`, and gives the address of that room. */
  extend(keptBytes: number, moreBytes: number): number {
    return this.reserve(keptBytes + moreBytes, keptBytes) + keptBytes;
  }
}
