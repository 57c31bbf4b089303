// The headers of zstd's frames and blocks (RFC 8878, section 3.1). Neither library takes a limit, so these give one.

const MAGIC = 0xfd2fb528;
const RLE_BLOCK = 1;
const COMPRESSED_BLOCK = 2;
const CHECKSUM_BYTES = 4;

export const MOST_BLOCK_BYTES = 128 << 10;

const isSingleSegment = (descriptor: number): boolean => (descriptor & 0x20) !== 0;
const contentSizeBytes = (descriptor: number): number =>
  [Number(isSingleSegment(descriptor)), 2, 4, 8][descriptor >>> 6];

/** The bytes of a frame's header that follow its magic number and descriptor. */
export function headerRestBytes(descriptor: number): number {
  return Number(!isSingleSegment(descriptor)) + [0, 1, 2, 4][descriptor & 3] + contentSizeBytes(descriptor);
}

function windowBytes(descriptor: number, rest: Buffer): number {
  if (!isSingleSegment(descriptor)) return 2 ** (10 + (rest[0] >>> 3)) * (1 + (rest[0] & 7) / 8);
  return rest.subarray(-contentSizeBytes(descriptor)).reduceRight((size, byte) => size * 256 + byte, 0);
}

/** Takes compressed bytes in pieces of any size, and looks only at their headers. */
export class FrameWalker {
  mostInflatedBytes = 0;
  /** What a streaming decoder allocates. */
  mostWindowBytes = 0;
  readonly #headers = this.#readHeaders();
  readonly #held: number[] = [];
  #wantedBytes = this.#headers.next().value;
  #skippedBytes = 0;

  push(bytes: Uint8Array): this {
    let at = this.#skippedBytes;
    while (at < bytes.length) {
      this.#skippedBytes = 0;
      if (this.#held.push(bytes[at]) === this.#wantedBytes)
        this.#wantedBytes = this.#headers.next(Buffer.from(this.#held.splice(0))).value;
      at += 1 + this.#skippedBytes;
    }
    this.#skippedBytes = at - bytes.length;
    return this;
  }

  /** Yields how many bytes it needs next. */
  *#readHeaders(): Generator<number, never, Buffer> {
    for (;;) {
      if ((yield 4).readUInt32LE() !== MAGIC) {
        // A skippable frame, or damage that the library will report.
        this.#skippedBytes = (yield 4).readUInt32LE();
        continue;
      }
      const [descriptor] = yield 1;
      const rest = yield headerRestBytes(descriptor);
      this.mostWindowBytes = Math.max(this.mostWindowBytes, windowBytes(descriptor, rest));
      for (let isLast = false; !isLast; ) {
        const header = (yield 3).readUIntLE(0, 3);
        const type = (header >>> 1) & 3;
        isLast = (header & 1) === 1;
        this.mostInflatedBytes += type === COMPRESSED_BLOCK ? MOST_BLOCK_BYTES : header >>> 3;
        this.#skippedBytes = (type === RLE_BLOCK ? 1 : header >>> 3) + (isLast && descriptor & 4 ? CHECKSUM_BYTES : 0);
      }
    }
  }
}
