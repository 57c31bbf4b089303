import type { Arena } from '../batch/arena.ts';
import type { OutputFile } from '../storage/storage.ts';

/** The rows that one job encodes, in formats whose blocks are far smaller than that. */
export const CHUNK_BYTES = 4 << 20;
export const CHUNK_ROWS = 1 << 18;

/** Whole blocks, ready to follow whatever is in the file. */
export interface EncodedChunk {
  readonly arena: Arena;
  readonly bytes: Uint8Array;
}

export async function appendChunk(output: OutputFile, { arena, bytes }: EncodedChunk): Promise<void> {
  await output.write([bytes]);
  arena.release();
}
