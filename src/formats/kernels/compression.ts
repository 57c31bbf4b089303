// The codecs' kernels. They have a memory of their own, so that a codec may be handed a view of the shared one, and
// its result may be a view too.

import { createMemory, PAGE_BYTES, STATIC_DATA_BYTES } from './heap.ts';
import { kernelModule } from './load.ts';
import { SLACK_BYTES } from './scratch.ts';

interface CompressionKernels {
  decompressLzo(from: number, byteLength: number, out: number, capacity: number): number;
  decodeSnappy(source: number, sourceEnd: number, target: number, targetEnd: number): number;
  encodeSnappy(source: number, sourceEnd: number, target: number): number;
}

const memory = createMemory();

export const compressionKernels: () => CompressionKernels = kernelModule('compression', memory);

/** The same kernels on the shared memory. */
export const sharedCompressionKernels: () => CompressionKernels = kernelModule('compression');

/** Copies `input` in, and makes room for the output. Both last until the next call. */
export function stage(input: Uint8Array, outputBytes: number): { source: number; target: number; bytes: Uint8Array } {
  const source = STATIC_DATA_BYTES;
  const target = source + input.length + SLACK_BYTES;
  const missingBytes = target + outputBytes + SLACK_BYTES - memory.buffer.byteLength;
  if (missingBytes > 0) memory.grow(Math.ceil(missingBytes / PAGE_BYTES));
  const bytes = new Uint8Array(memory.buffer);
  bytes.set(input, source);
  return { source, target, bytes };
}
