import { Arena } from '../../batch/arena.ts';
import type { Batch } from '../../batch/batch.ts';
import { totalLength } from '../../batch/concat.ts';
import { ChunkedWriter } from '../../files/chunked-writer.ts';
import type { FormatWriter } from '../../files/format.ts';
import type { OutputFile } from '../../storage/storage.ts';
import { job } from '../../workers/job.ts';
import { MAGIC } from '../constants.ts';
import type { OrcWriteOptions } from '../options.ts';
import { type OrcSettings, orcSettings } from './options.ts';
import { type EncodedStripe, encodeStripe, STRIPE_MODULE } from './stripe.ts';
import { encodeTail, type FileContents, type WrittenStripe } from './tail.ts';

/** Less than this waits for more, so that a small file takes a single write. */
const LEAST_WRITE_BYTES = 256 << 10;

/** Sees the rows of each stripe that the writer cuts, in file order. They are gone when it returns. */
export type StripeListener = (rows: readonly Batch[]) => void;

/** Writes one ORC file. */
export class OrcWriter implements FormatWriter {
  readonly settings: OrcSettings;
  readonly #output: OutputFile;
  readonly #rows: ChunkedWriter<EncodedStripe>;
  readonly #stripes: WrittenStripe[] = [];
  readonly #unwritten: Uint8Array[] = [];
  /** Holds the unwritten chunks. */
  readonly #arena = new Arena();
  #metadata: FileContents['metadata'];
  #writtenBytes = 0;
  #fileBytes = 0;
  #numRows = 0;

  constructor(output: OutputFile, options: OrcWriteOptions, onStripe?: StripeListener) {
    const settings = orcSettings(options);
    this.settings = settings;
    this.#output = output;
    this.#metadata = options.metadata ?? {};
    this.#rows = new ChunkedWriter<EncodedStripe>({
      borrowsOutput: output.takesSharedMemory,
      chunkBytes: settings.stripeSizeBytes,
      chunkRows: settings.stripeRows,
      threads: options.threads,
      encode(batches, bytes) {
        onStripe?.(batches);
        return job(STRIPE_MODULE, encodeStripe, { settings, batches }, { bytes });
      },
      append: (stripe) => this.#append(stripe),
      finish: () => this.#writeTail(),
    });
    this.#queue([Buffer.from(MAGIC)]);
  }

  get bufferedBytes(): number {
    return this.#rows.bufferedBytes;
  }

  write(batch: Batch, options?: { readonly owned?: boolean }): Promise<void> {
    return this.#rows.write(batch, options);
  }

  /** Ends the current stripe, and adds one that was encoded with this writer's settings. It takes over its memory. */
  async appendStripe(stripe: EncodedStripe): Promise<void> {
    await this.#rows.flush();
    await this.#append(stripe);
  }

  async flush(options?: { readonly sideBySide?: boolean }): Promise<void> {
    await this.#rows.flush(options);
    await this.#writeQueued();
  }

  /** `moreMetadata` is asked for once the last stripe has been cut, so it may describe the stripes. */
  async finish(moreMetadata?: () => FileContents['metadata']): Promise<void> {
    await this.#rows.flush();
    this.#metadata = { ...this.#metadata, ...moreMetadata?.() };
    await this.#rows.finish();
  }

  async abort(): Promise<void> {
    await this.#rows.abort();
    this.#unwritten.length = 0;
    this.#arena.release();
  }

  async #append({ chunks, arena, information, statistics }: EncodedStripe): Promise<void> {
    this.#stripes.push({ information: { ...information, offset: this.#fileBytes }, statistics });
    this.#numRows += information.numberOfRows;
    this.#arena.adopt(arena);
    this.#queue(chunks);
    const isLent = chunks.some((chunk) => chunk.buffer instanceof SharedArrayBuffer);
    if (isLent || this.#fileBytes - this.#writtenBytes >= LEAST_WRITE_BYTES) await this.#writeQueued();
  }

  async #writeTail(): Promise<void> {
    const contents = {
      stripes: this.#stripes,
      numberOfRows: this.#numRows,
      contentLength: this.#fileBytes,
      metadata: this.#metadata,
    };
    this.#queue(await encodeTail(this.settings, contents, this.#arena));
    await this.#writeQueued();
  }

  #queue(chunks: readonly Uint8Array[]): void {
    for (const chunk of chunks) this.#unwritten.push(chunk);
    this.#fileBytes += totalLength(chunks);
  }

  async #writeQueued(): Promise<void> {
    const chunks = this.#unwritten.splice(0);
    if (chunks.length > 0) await this.#output.write(chunks);
    this.#writtenBytes = this.#fileBytes;
    this.#arena.release();
  }
}

/** Refuses a schema or an option that ORC cannot store before it writes anything. */
export async function createOrcWriter(
  output: OutputFile,
  options: OrcWriteOptions,
  onStripe?: StripeListener,
): Promise<OrcWriter> {
  return new OrcWriter(output, options, onStripe);
}
