// Copies of batches that a worker can read where they lie, and then replace with its output. Moving slabs between
// threads counts, for V8, as allocating them anew, which sets off full collections. Shared memory is not counted.

import { Arena } from '../batch/arena.ts';
import { Batch } from '../batch/batch.ts';
import { asBytes, columnBytes, copyBytes } from '../batch/column.ts';
import { arrayTypeOf, copyArray, mapArrays } from '../batch/copy.ts';
import { type Job, job, runHere } from './job.ts';
import { mapMembers } from './parcel.ts';
import { runInPool, type ThreadOptions, threadCount } from './pool.ts';

const ALIGNMENT = 16;
const BLOCK_BYTES = 8 << 20;
/** Room for a chunk on each thread, and one that is being filled. */
const BLOCKS_PER_THREAD = 8;

export interface HasArena {
  readonly arena: Arena;
}

// Since they are not counted, nothing would hurry V8 to free dropped blocks. So few are made, and none is dropped.
const spareBlocks: SharedArrayBuffer[] = [];
let blocksMade = 0;

function takeBlock(): SharedArrayBuffer | undefined {
  if (spareBlocks.length > 0 || blocksMade >= BLOCKS_PER_THREAD * (threadCount() + 1)) return spareBlocks.pop();
  blocksMade++;
  return new SharedArrayBuffer(BLOCK_BYTES);
}

/** In pieces of this many rows, a batch's arrays fill the blocks well. */
export function rowsToShareAtOnce({ columns, numRows }: Batch): number {
  const mostBytes = columns.reduce((most, column) => Math.max(most, columnBytes(column)), 1);
  return Math.ceil(numRows / Math.ceil(mostBytes / (BLOCK_BYTES / 4)));
}

/** Places copies of arrays one after another in some blocks, and in further ones while `takeMore` gives any. */
class BlockFiller {
  readonly blocks: SharedArrayBuffer[] = [];
  readonly #takeMore: () => SharedArrayBuffer | undefined;
  #usedBytes = BLOCK_BYTES;

  constructor(takeMore: () => SharedArrayBuffer | undefined) {
    this.#takeMore = takeMore;
  }

  /** What finds no room goes to `arena`. */
  copy<T extends ArrayBufferView>(view: T, arena: Arena): T {
    if (view.byteLength >= BLOCK_BYTES - this.#usedBytes) {
      const fresh = view.byteLength < BLOCK_BYTES && this.#takeMore();
      if (!fresh) return copyArray(view, arena);
      this.blocks.push(fresh);
      this.#usedBytes = 0;
    }
    const type = arrayTypeOf(view);
    const block = this.blocks.at(-1) as unknown as ArrayBuffer;
    const shared = new type(block, this.#usedBytes, view.byteLength / type.BYTES_PER_ELEMENT);
    copyBytes(view, asBytes(shared));
    this.#usedBytes += Math.ceil(view.byteLength / ALIGNMENT) * ALIGNMENT;
    return shared as T;
  }
}

interface Overwriting<Output> {
  readonly work: Job<Output>;
  readonly blocks: SharedArrayBuffer[];
}

/**
 * Runs a job, and moves what lies in its output's arena to the blocks that held its input.
 * @loadedByName
 */
export async function runOverwriting<Output extends HasArena>({
  work,
  blocks,
}: Overwriting<Output>): Promise<{ output: Output; usedBlocks: number }> {
  const { arena: own, ...members } = await runHere(work);
  const filler = new BlockFiller(() => blocks.shift());
  const arena = new Arena();
  const move = (value: unknown): unknown =>
    ArrayBuffer.isView(value) && own.owns(value) ? filler.copy(value, arena) : mapMembers(value, move);
  const output = { ...(move(members) as object), arena } as Output;
  own.release();
  return { output, usedBlocks: filler.blocks.length };
}

/** Copies that end together. What finds no room in shared memory goes to the copy's own arena. */
export class SharedCopies {
  #filler = new BlockFiller(takeBlock);

  copy(batch: Batch): Batch {
    const arena = new Arena();
    const copy = <T extends ArrayBufferView>(view: T): T => this.#filler.copy(view, arena);
    const columns = batch.columns.map((column) => mapArrays(column, copy, (dictionary) => dictionary));
    return new Batch(batch.schema, columns, { ...batch, arena });
  }

  /** Runs the last job that reads the copies. Its output takes their place, and so lasts until `release`. */
  async runInPool<Output extends HasArena>(work: Job<Output>, options: ThreadOptions): Promise<Output> {
    const { blocks } = this.#filler;
    if (blocks.length === 0 || work.inline) return runInPool(work, options);
    const overwriting = job(import.meta.url, runOverwriting<Output>, { work, blocks: [...blocks] }, work);
    const { output, usedBlocks } = await runInPool(overwriting, options);
    spareBlocks.push(...blocks.splice(usedBlocks));
    return output;
  }

  /** Call it only once no thread reads the copies. */
  release(): void {
    spareBlocks.push(...this.#filler.blocks);
    this.#filler = new BlockFiller(takeBlock);
  }
}
