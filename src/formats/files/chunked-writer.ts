import { Batch } from '../batch/batch.ts';
import { expandedBytesOf } from '../encode/expanded-bytes.ts';
import { type Job, runHere } from '../workers/job.ts';
import { runInPool, threadCount, worthThreads } from '../workers/pool.ts';
import { type HasArena, rowsToShareAtOnce, SharedCopies } from '../workers/shared-copies.ts';
import type { FormatWriter } from './format.ts';

/** Small batches are joined once there are this many, so that overhead follows the rows and not the calls. */
const MOST_SMALL_BATCHES = 64;
const SMALL_BATCH_ROWS = 1024;
const SPARE_BYTES = 32 << 10;

/** How a format turns runs of rows (stripes, row groups, blocks) into bytes. */
export interface ChunkEncoding<Encoded> {
  /** The memory that the rows of one chunk may take. */
  readonly chunkBytes: number;
  readonly chunkRows?: number;
  /** Text is written out in each row, so a dictionary-coded column counts at its full size. */
  readonly expandsDictionaries?: boolean;
  /**
   * For an output that is a plain object with an `arena`. The arrays in that may then come in shared memory, which is
   * quicker, and last only until `append` resolves.
   */
  readonly borrowsOutput?: Encoded extends HasArena ? boolean : never;
  readonly threads?: number;
  /** The job that encodes one chunk. It owns the batches. Unless `threads` is 1, its output must not lie in their memory. */
  encode(batches: Batch[], bytes: number): Job<Encoded>;
  /** Writes a chunk to the file. Called for one at a time, in order. */
  append(encoded: Encoded): Promise<void>;
  /** Writes what follows the last chunk. */
  finish(): Promise<void>;
}

interface RunningChunk<Encoded> {
  readonly encoded: Promise<Encoded>;
  readonly bytes: number;
  readonly copies: SharedCopies;
  /** Until the job has ended: resolves when it does. */
  busy: Promise<void> | undefined;
}

/** What a filter left of a batch may lie in the memory of all the rows that it read. */
function isCompact({ arena, byteLength }: Batch): boolean {
  return arena.byteLength <= 2 * byteLength + SPARE_BYTES;
}

/** The writer of any format whose chunks can be encoded apart: it gathers rows and encodes chunks side by side. */
export class ChunkedWriter<Encoded> implements FormatWriter {
  readonly #encoding: ChunkEncoding<Encoded>;
  /** In file order. */
  readonly #running: RunningChunk<Encoded>[] = [];
  #copies = new SharedCopies();
  #batches: Batch[] = [];
  #smallBatches: Batch[] = [];
  #bytes = 0;
  #rows = 0;
  #bytesSoFar = 0;
  #isAborted = false;

  constructor(encoding: ChunkEncoding<Encoded>) {
    this.#encoding = encoding;
  }

  get bufferedBytes(): number {
    return this.#running.reduce((sum, chunk) => sum + chunk.bytes, this.#bytes);
  }

  async write(batch: Batch, { owned = false } = {}): Promise<void> {
    const { chunkBytes, chunkRows = 2 ** 30 } = this.#encoding;
    const isFull = (): boolean => this.#bytes >= chunkBytes || this.#rows >= chunkRows;
    const fits = batch.numRows > 0 && this.#sizeOf(batch) <= chunkBytes && this.#rows + batch.numRows <= chunkRows;
    if (owned && fits && isCompact(batch)) {
      this.#hold(batch);
      if (isFull()) await this.#startChunk(false);
      return;
    }
    const rowBytes = Math.max(1, this.#sizeOf(batch) / batch.numRows);
    const pieceRows = Math.max(SMALL_BATCH_ROWS, rowsToShareAtOnce(batch));
    for (let start = 0; start < batch.numRows; ) {
      const room = Math.min(Math.ceil((chunkBytes - this.#bytes) / rowBytes), chunkRows - this.#rows, pieceRows);
      const piece = batch.slice(start, start + room);
      this.#hold(this.#copy(piece));
      start += piece.numRows;
      piece.release();
      if (isFull()) await this.#startChunk(false);
    }
    if (owned) batch.release();
  }

  async flush({ sideBySide = false } = {}): Promise<void> {
    if (this.#rows > 0) await this.#startChunk(!sideBySide);
    while (this.#running.length > 0) await this.#appendOldest();
  }

  async finish(): Promise<void> {
    await this.flush();
    await this.#encoding.finish();
  }

  async abort(): Promise<void> {
    this.#isAborted = true;
    for (const batch of this.#takeHeld()) batch.release();
    this.#copies.release();
    for (const { busy, copies } of this.#running.splice(0)) {
      await busy;
      copies.release();
    }
  }

  #sizeOf({ columns, byteLength }: Batch): number {
    return this.#encoding.expandsDictionaries ? expandedBytesOf(columns) : byteLength;
  }

  #copy(piece: Batch): Batch {
    const isForPool = piece.numRows >= SMALL_BATCH_ROWS && worthThreads(this.#bytesSoFar + this.#bytes, this.#encoding);
    return isForPool ? this.#copies.copy(piece) : piece.copy();
  }

  #hold(batch: Batch): void {
    this.#bytes += this.#sizeOf(batch);
    this.#rows += batch.numRows;
    const isSmall = batch.numRows < SMALL_BATCH_ROWS;
    if (!isSmall || this.#smallBatches.length === MOST_SMALL_BATCHES) this.#joinSmallBatches();
    (isSmall ? this.#smallBatches : this.#batches).push(batch);
  }

  #joinSmallBatches(): void {
    const small = this.#smallBatches.splice(0);
    if (small.length < 2) {
      this.#batches.push(...small);
      return;
    }
    this.#batches.push(Batch.concat(small));
    for (const batch of small) batch.release();
  }

  #takeHeld(): Batch[] {
    this.#joinSmallBatches();
    this.#bytes = 0;
    this.#rows = 0;
    return this.#batches.splice(0);
  }

  async #startChunk(isLast: boolean): Promise<void> {
    const bytes = this.#bytes;
    this.#bytesSoFar += bytes;
    const work = this.#encoding.encode(this.#takeHeld(), bytes);
    // From here on they are the job's, even if the writer is aborted while that waits for a thread.
    const copies = this.#copies;
    this.#copies = new SharedCopies();
    // The caller is about to wait for a last chunk, so this thread may as well do it, unless others have warmed to it.
    const inPool = (!isLast || this.#running.length > 0) && worthThreads(this.#bytesSoFar, this.#encoding);
    const threads = inPool ? threadCount(this.#encoding) : 0;
    while (inPool && this.#busyJobs().length >= threads) await Promise.race(this.#busyJobs());
    this.#track(inPool ? this.#runInPool(work, copies) : runHere(work), bytes, copies);
    // A thread that has ended its chunk gets the next before that one is written.
    const isOldestDue = (): boolean => this.#running.length > 2 * threads || !this.#running[0].busy;
    while (this.#running.length > 0 && isOldestDue()) await this.#appendOldest();
  }

  #runInPool(work: Job<Encoded>, copies: SharedCopies): Promise<Encoded> {
    if (!this.#encoding.borrowsOutput) return runInPool(work, this.#encoding);
    return copies.runInPool(work as Job<Encoded & HasArena>, this.#encoding);
  }

  #busyJobs(): Promise<void>[] {
    return this.#running.flatMap((chunk) => chunk.busy ?? []);
  }

  #track(encoded: Promise<Encoded>, bytes: number, copies: SharedCopies): void {
    // A failure surfaces when the chunk's turn comes.
    const end = (): void => {
      chunk.busy = undefined;
      if (this.#isAborted || !this.#encoding.borrowsOutput) copies.release();
    };
    const chunk: RunningChunk<Encoded> = { encoded, bytes, copies, busy: encoded.then(end, end) };
    this.#running.push(chunk);
  }

  async #appendOldest(): Promise<void> {
    const [{ encoded, copies }] = this.#running.splice(0, 1);
    try {
      await this.#encoding.append(await encoded);
    } finally {
      copies.release();
    }
  }
}
