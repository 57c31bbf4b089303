// The worker's side of the pool. It runs several jobs at once, so one that waits for its consumer blocks no other.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { MessagePort } from 'node:worker_threads';
import { recycleSlabs, takeSpareSlabs } from '../batch/arena.ts';
import { type ErrorCode, toSkepError } from '../errors.ts';
import { type Job, runHere, streamHere } from './job.ts';
import { Packer, type Parcel, Unpacker } from './parcel.ts';

/** Each thread loads this module from here. */
export const WORKER_MODULE: string = import.meta.url;

/** How far a stream may run ahead of its consumer. */
const WINDOW_BYTES = 80 << 20;
const LEAST_ITEM_BYTES = 64 << 10;

export type Request =
  | { readonly kind: 'run' | 'stream'; readonly id: number; readonly parcel: Parcel }
  | { readonly kind: 'consumed'; readonly id: number; readonly bytes: number; readonly slabs: ArrayBuffer[] }
  | { readonly kind: 'cancel'; readonly id: number };

export type Reply =
  | { readonly kind: 'item' | 'done'; readonly id: number; readonly parcel: Parcel; readonly slabs: ArrayBuffer[] }
  | {
      readonly kind: 'failed';
      readonly id: number;
      readonly code: ErrorCode;
      readonly message: string;
      readonly cause?: string;
    };

interface Flow {
  unconsumedBytes: number;
  cancelled: boolean;
  resume?: () => void;
}

/** What an item counts for in its stream's window. */
export function weightOf(parcel: Parcel): number {
  return parcel.slabSizes.reduce((sum, size) => sum + size, LEAST_ITEM_BYTES);
}

class Server {
  readonly #port: MessagePort;
  readonly #flows = new Map<number, Flow>();

  constructor(port: MessagePort) {
    this.#port = port;
  }

  handle(request: Request): void {
    if ('parcel' in request) {
      void this.#start(request.kind, request.id, request.parcel);
      return;
    }
    if ('slabs' in request) recycleSlabs(request.slabs);
    const flow = this.#flows.get(request.id);
    if (!flow) return;
    if (request.kind === 'consumed') flow.unconsumedBytes -= request.bytes;
    else flow.cancelled = true;
    flow.resume?.();
  }

  async #start(kind: 'run' | 'stream', id: number, parcel: Parcel): Promise<void> {
    try {
      const work = new Unpacker().unpack(parcel.value) as Job;
      const output = kind === 'run' ? await runHere(work) : await this.#stream(id, work as Job<AsyncIterable<unknown>>);
      this.#send('done', id, output, new Packer(), takeSpareSlabs(parcel.slabSizes));
    } catch (error) {
      const { code, message, cause } = toSkepError(error);
      this.#port.postMessage({ kind: 'failed', id, code, message, cause: (cause as Error)?.stack } satisfies Reply);
    } finally {
      this.#flows.delete(id);
    }
  }

  async #stream(id: number, work: Job<AsyncIterable<unknown>>): Promise<void> {
    const flow: Flow = { unconsumedBytes: 0, cancelled: false };
    this.#flows.set(id, flow);
    const packer = new Packer();
    for await (const item of streamHere(work)) {
      flow.unconsumedBytes += weightOf(this.#send('item', id, item, packer));
      // Returned slabs and other jobs arrive only when the event loop turns.
      await nextTurn();
      while (flow.unconsumedBytes >= WINDOW_BYTES && !flow.cancelled) {
        await new Promise<void>((resolve) => {
          flow.resume = resolve;
        });
      }
      if (flow.cancelled) return;
    }
  }

  /** `slabs` go back to the thread that sent the job's batches, so that it need not touch fresh memory for the next. */
  #send(kind: 'item' | 'done', id: number, value: unknown, packer: Packer, slabs: ArrayBuffer[] = []): Parcel {
    const { parcel, transfer } = packer.pack(value);
    this.#port.postMessage({ kind, id, parcel, slabs } satisfies Reply, [...transfer, ...slabs]);
    return parcel;
  }
}

export function serve(port: MessagePort): void {
  const server = new Server(port);
  port.on('message', (request: Request) => server.handle(request));
}
