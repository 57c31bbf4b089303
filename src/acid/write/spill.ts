// Rows set aside in a temporary file, until there is room to open the files that they belong in.

import { deserialize, serialize } from 'node:v8';
import { Batch } from '../../formats/batch/batch.ts';
import { asBuffer } from '../../formats/batch/column.ts';
import type { OutputFile, Storage } from '../../formats/storage/storage.ts';

/** Rows wait in memory up to this size, so a small write makes no file. */
const HELD_BYTES = 2 << 20;

export class Spill {
  readonly #storage: Storage;
  readonly #folder: string;
  readonly #path: string;
  readonly #held: Batch[] = [];
  readonly #lengths: number[] = [];
  #heldBytes = 0;
  #output: OutputFile | undefined;

  constructor(storage: Storage, folder: string, name: string) {
    this.#storage = storage;
    this.#folder = folder;
    this.#path = `${folder}/${name}`;
  }

  /** It takes over the batch. */
  async write(batch: Batch): Promise<void> {
    this.#held.push(batch);
    this.#heldBytes += Math.max(batch.byteLength, HELD_BYTES / 256);
    if (this.#heldBytes < HELD_BYTES) return;
    const joined = this.#takeHeld();
    const bytes = serialize({ schema: joined.schema, columns: joined.columns });
    joined.release();
    if (!this.#output) {
      await this.#storage.makeDirectory(this.#folder);
      this.#output = await this.#storage.create(this.#path);
    }
    this.#lengths.push(bytes.length);
    await this.#output.write([bytes]);
  }

  /** Gives the rows back in order, once. */
  async *read(): AsyncGenerator<Batch> {
    if (this.#output) {
      await this.#output.close();
      const input = await this.#storage.open(this.#path);
      try {
        let offset = 0;
        for (const length of this.#lengths) {
          const { schema, columns } = deserialize(asBuffer(await input.read(offset, length)));
          yield new Batch(schema, columns);
          offset += length;
        }
      } finally {
        await input.close();
      }
    }
    if (this.#held.length > 0) yield this.#takeHeld();
  }

  /** It never fails. */
  async remove(): Promise<void> {
    await this.#output?.abort();
  }

  /** Joining also drops any dictionary that outweighs the rows. */
  #takeHeld(): Batch {
    const joined = Batch.concat(this.#held);
    for (const batch of this.#held.splice(0)) batch.release();
    this.#heldBytes = 0;
    return joined;
  }
}
