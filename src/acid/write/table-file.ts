// One new data file, from its first byte to its record.

import type { Batch } from '../../formats/batch/batch.ts';
import type { FormatWriter } from '../../formats/files/format.ts';
import { loadFormat } from '../../formats/files/registry.ts';
import { type OutputFile, resolveStorage, type Storage } from '../../formats/storage/storage.ts';
import { RunningChecksum } from '../files/checksums.ts';
import { type Folder, folderPath } from '../files/folders.ts';
import { type FileRecord, joinPath, type TableLayout } from '../layout/table.ts';

export type FilePlace = Folder & Pick<FileRecord, 'name'>;

/** One sync of a whole large file would hold up every commit that shares the disk. */
const SYNC_EVERY_BYTES = 4 << 20;

/** Measures and sums the bytes on their way to the file. */
export class SummedOutput implements OutputFile {
  readonly name: string;
  readonly takesSharedMemory: boolean;
  readonly place: FilePlace;
  readonly sum = new RunningChecksum();
  readonly #file: OutputFile;
  #syncedBytes = 0;

  constructor(file: OutputFile, place: FilePlace) {
    this.name = file.name;
    this.takesSharedMemory = file.takesSharedMemory ?? false;
    this.place = place;
    this.#file = file;
  }

  async write(chunks: readonly Uint8Array[]): Promise<void> {
    const written = this.#file.write(chunks);
    for (const chunk of chunks) this.sum.add(chunk);
    await written;
    if (this.sum.size - this.#syncedBytes < SYNC_EVERY_BYTES) return;
    this.#syncedBytes = this.sum.size;
    this.#file.startSync?.();
  }

  close(): Promise<void> {
    return this.#file.close({ sync: true });
  }

  abort(): Promise<void> {
    return this.#file.abort();
  }
}

/** The directories that are being made. The buckets of one write all ask for theirs at the same moment. */
const foldersUnderWay = new WeakMap<TableLayout, Map<string, Promise<void>>>();

function makeFolder(layout: TableLayout, storage: Storage, path: string): Promise<void> {
  const underWay = foldersUnderWay.get(layout) ?? new Map<string, Promise<void>>();
  const made = underWay.get(path) ?? storage.makeDirectory(path).finally(() => underWay.delete(path));
  foldersUnderWay.set(layout, underWay.set(path, made));
  return made;
}

/** Creates a file, and its directory if need be, and removes the file again if `start` fails. */
export async function createFile<File>(
  layout: TableLayout,
  place: FilePlace,
  start: (output: SummedOutput) => Promise<File>,
): Promise<File> {
  const storage = await resolveStorage(layout.storage);
  const folder = folderPath(layout, place);
  await makeFolder(layout, storage, folder);
  const output = new SummedOutput(await storage.create(joinPath(folder, place.name)), place);
  try {
    return await start(output);
  } catch (error) {
    await output.abort();
    throw error;
  }
}

/** A file of the table's columns alone, in the table's format. */
export class TableFile<Writer extends FormatWriter = FormatWriter> {
  readonly writer: Writer;
  readonly #output: SummedOutput;
  numRows = 0;

  constructor(output: SummedOutput, writer: Writer) {
    this.#output = output;
    this.writer = writer;
  }

  static create(layout: TableLayout, place: FilePlace, threads?: number): Promise<TableFile> {
    return createFile(layout, place, async (output) => {
      const format = await loadFormat(layout.format.format);
      const options = { ...layout.format.options, schema: layout.schema, threads };
      return new TableFile(output, await format.createWriter(output, options));
    });
  }

  get place(): FilePlace {
    return this.#output.place;
  }

  /** It takes over the batch. */
  write(batch: Batch): Promise<void> {
    this.numRows += batch.numRows;
    return this.writer.write(batch, { owned: true });
  }

  /** Ends and syncs the file. Its name lasts once `sealFolders` has run. */
  async finish(): Promise<FileRecord> {
    await this.writeTail();
    await this.#output.close();
    const { place, sum } = this.#output;
    return { ...place, size: sum.size, ...sum.record(), numRows: this.numRows };
  }

  /** Removes the file. It never fails. */
  async abort(): Promise<void> {
    await this.writer.abort();
    await this.#output.abort();
  }

  /** Lets `fill` write the contents, and then finishes the file, or removes it after a failure. */
  async complete(fill: () => Promise<void>): Promise<FileRecord> {
    try {
      await fill();
      return await this.finish();
    } catch (error) {
      await this.abort();
      throw error;
    }
  }

  protected writeTail(): Promise<void> {
    return this.writer.finish();
  }
}
