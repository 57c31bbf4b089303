// This thread's WebAssembly memory, which all kernel modules share as scratch space.

import { SkepError } from '../errors.ts';
import { checkLimit } from '../limits.ts';

export const PAGE_BYTES = 1 << 16;
/** scripts/build-kernels.js places the modules' static data below this address. */
export const STATIC_DATA_BYTES = 2 << 20;
const LEAST_GROWTH_BYTES = 16 << 20;

export function createMemory(): WebAssembly.Memory {
  return new WebAssembly.Memory({ initial: STATIC_DATA_BYTES / PAGE_BYTES });
}

export const memory: WebAssembly.Memory = createMemory();

function viewsOfMemory(): Heap {
  const { buffer } = memory;
  return {
    u8: new Uint8Array(buffer),
    i32: new Int32Array(buffer),
    i64: new BigInt64Array(buffer),
    f64: new Float64Array(buffer),
  };
}

interface Heap {
  u8: Uint8Array;
  i32: Int32Array;
  i64: BigInt64Array;
  f64: Float64Array;
}

/** Views of the whole memory. Any allocation may replace them, so keep none across an allocation, await or yield. */
export const heap: Heap = viewsOfMemory();

export interface Block {
  address: number;
  byteLength: number;
}

/** In order of address. First fit keeps reusing the low addresses, which are already paged in. */
const freeBlocks: Block[] = [];

function grow(neededBytes: number): void {
  const address = heap.u8.length;
  const byteLength = Math.ceil(Math.max(neededBytes, LEAST_GROWTH_BYTES) / PAGE_BYTES) * PAGE_BYTES;
  checkLimit('scratchBytes', address + byteLength);
  try {
    memory.grow(byteLength / PAGE_BYTES);
  } catch (cause) {
    throw new SkepError('LIMIT_EXCEEDED', `there is no memory left for ${neededBytes} more bytes`, { cause });
  }
  Object.assign(heap, viewsOfMemory());
  freeBlock({ address, byteLength });
}

export function allocateBlock(byteLength: number): Block {
  const index = freeBlocks.findIndex((block) => block.byteLength >= byteLength);
  if (index < 0) {
    grow(byteLength);
    return allocateBlock(byteLength);
  }
  const free = freeBlocks[index];
  const block = { address: free.address, byteLength };
  free.address += byteLength;
  free.byteLength -= byteLength;
  if (free.byteLength === 0) freeBlocks.splice(index, 1);
  return block;
}

export function freeBlock({ address, byteLength }: Block): void {
  let index = 0;
  for (let end = freeBlocks.length; index < end; ) {
    const middle = (index + end) >>> 1;
    if (freeBlocks[middle].address < address) index = middle + 1;
    else end = middle;
  }
  freeBlocks.splice(index, 0, { address, byteLength });
  joinWithNext(index);
  if (index > 0) joinWithNext(index - 1);
}

function joinWithNext(index: number): void {
  const block = freeBlocks[index];
  const next = freeBlocks.at(index + 1);
  if (next?.address !== block.address + block.byteLength) return;
  block.byteLength += next.byteLength;
  freeBlocks.splice(index + 1, 1);
}
