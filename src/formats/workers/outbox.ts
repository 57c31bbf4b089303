// A stream's items wait on the thread that made them until the consumer is near. V8 collects all of a thread's garbage
// whenever the buffers that it holds grow by 64 MiB, so a backlog that changed threads would set that off on both.

import type { Packed, Parcel } from './parcel.ts';

/**
 * How far a stream may run ahead of its consumer. A longer lead reads a little faster, but behind a slow consumer it
 * makes threads drop slabs and allocate them again, which fragments malloc's heap.
 */
const MOST_AHEAD_BYTES = 56 << 20;
/** How much of that is sent before the consumer has come to this stream, and after. */
const FIRST_SENT_BYTES = 1 << 20;
const MOST_SENT_BYTES = 24 << 20;
const LEAST_ITEM_BYTES = 64 << 10;

/** What an item counts for against those bounds. */
export function weightOf(parcel: Parcel): number {
  return parcel.slabSizes.reduce((sum, size) => sum + size, LEAST_ITEM_BYTES);
}

export class Outbox {
  readonly #send: (item: Packed) => void;
  readonly #waiting: Packed[] = [];
  #aheadBytes = 0;
  #sentBytes = 0;
  #mostSentBytes = FIRST_SENT_BYTES;
  #wake: (() => void) | undefined;
  isCancelled = false;

  constructor(send: (item: Packed) => void) {
    this.#send = send;
  }

  add(item: Packed): void {
    this.#waiting.push(item);
    this.#aheadBytes += weightOf(item.parcel);
    this.#sendMore();
  }

  acknowledge(bytes: number): void {
    this.#aheadBytes -= bytes;
    this.#sentBytes -= bytes;
    this.#mostSentBytes = MOST_SENT_BYTES;
    this.#sendMore();
    this.#wake?.();
  }

  cancel(): void {
    this.isCancelled = true;
    this.#wake?.();
  }

  room(): Promise<void> {
    return this.#until(() => this.#aheadBytes < MOST_AHEAD_BYTES);
  }

  drained(): Promise<void> {
    return this.#until(() => this.#waiting.length === 0);
  }

  async #until(isTrue: () => boolean): Promise<void> {
    while (!isTrue() && !this.isCancelled) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  #sendMore(): void {
    while (this.#waiting.length > 0 && this.#sentBytes < this.#mostSentBytes) {
      const [item] = this.#waiting.splice(0, 1);
      this.#sentBytes += weightOf(item.parcel);
      this.#send(item);
    }
  }
}
