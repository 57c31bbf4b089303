import type { Scratch } from '../kernels/scratch.ts';
import { checkLimit } from '../limits.ts';

/** Bytes in the kernels' memory. Reading moves `at`. */
export interface Extent {
  at: number;
  readonly end: number;
}

export function allocateExtent(byteLength: number, scratch: Scratch): Extent {
  checkLimit('blockBytes', byteLength);
  const at = scratch.allocate(byteLength);
  return { at, end: at + byteLength };
}

export function copyToExtent(bytes: Uint8Array, scratch: Scratch): Extent {
  const at = scratch.copyIn(bytes);
  return { at, end: at + bytes.length };
}

export function extentBytes(extents: readonly Extent[]): number {
  return extents.reduce((sum, { at, end }) => sum + end - at, 0);
}
