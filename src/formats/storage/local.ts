import { closeSync, fstatSync, fsync, mkdirSync, openSync, read, readSync, writev, writevSync } from 'node:fs';
import { readdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { getSystemErrorMap, promisify } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import { Arena } from '../batch/arena.ts';
import { totalLength } from '../batch/concat.ts';
import { corrupt, type ErrorCode, errorAt, ignoreNotFound, SkepError } from '../errors.ts';
import { moduleExport } from '../workers/module-export.ts';
import { checkRange, type Entry, type InputFile, type OutputFile, type Storage } from './storage.ts';

/** Opening, closing, and moving this much take less time than the hop to Node's thread pool, so they are done in place. */
const QUICK_BYTES = 128 << 10;
/** A worker has nothing else to attend to, and bytes that it reads itself are in its own core's cache. */
const MOST_READ_IN_PLACE_BYTES = isMainThread ? QUICK_BYTES : 4 << 20;

const [readLater, writeLater, fsyncLater] = [promisify(read), promisify(writev), promisify(fsync)];

const CODES = new Map<string | undefined, ErrorCode>([
  ['ENOENT', 'NOT_FOUND'],
  ['ENOTDIR', 'NOT_FOUND'],
  ['EEXIST', 'ALREADY_EXISTS'],
  ['ENOTEMPTY', 'ALREADY_EXISTS'],
]);

/** A failure of the operating system as a SkepError that names the path. */
export function fileSystemError(path: string, cause: unknown): SkepError {
  const { errno, code } = cause as NodeJS.ErrnoException;
  const description = errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
  if (description === undefined) return errorAt(path, cause, 'IO_ERROR');
  return new SkepError(CODES.get(code) ?? 'IO_ERROR', `${path}: ${description}`, { cause });
}

async function at<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw fileSystemError(path, cause);
  }
}

/** Closing a descriptor twice could close someone else's file. */
class Descriptor {
  #number: number | undefined;

  constructor(path: string, flags: string) {
    this.#number = openSync(path, flags);
  }

  get number(): number {
    if (this.#number === undefined) throw new SkepError('CLOSED', 'the file is closed');
    return this.#number;
  }

  close(): void {
    const number = this.#number;
    this.#number = undefined;
    if (number !== undefined) closeSync(number);
  }

  async syncAndClose(): Promise<void> {
    try {
      await fsyncLater(this.number);
    } finally {
      this.close();
    }
  }
}

async function readAll(file: Descriptor, bytes: Uint8Array, offset: number): Promise<Uint8Array> {
  for (let done = 0; done < bytes.length; ) {
    const call = [file.number, bytes, done, bytes.length - done, offset + done] as const;
    const bytesRead =
      bytes.length <= MOST_READ_IN_PLACE_BYTES ? readSync(...call) : (await readLater(...call)).bytesRead;
    if (bytesRead === 0) throw corrupt('it became shorter while it was being read');
    done += bytesRead;
  }
  return bytes;
}

function openInput(path: string): InputFile {
  const file = new Descriptor(path, 'r');
  const stats = fstatSync(file.number);
  const { size } = stats;
  if (!stats.isFile()) {
    file.close();
    throw new SkepError(
      'INVALID_ARGUMENT',
      `it is ${stats.isDirectory() ? 'a folder' : 'a pipe or device'}, not a file`,
    );
  }
  const reads = new Set<Promise<unknown>>();
  return {
    name: path,
    size,
    isLocal: true,
    async read(offset, length, arena = new Arena()) {
      checkRange({ name: path, size }, offset, length);
      const reading = at(path, () => readAll(file, arena.bytes(length), offset));
      reads.add(reading);
      return reading.finally(() => reads.delete(reading));
    },
    async close() {
      await Promise.allSettled(reads);
      await at(path, () => file.close());
    },
  };
}

async function writeAll(file: Descriptor, chunks: readonly Uint8Array[]): Promise<void> {
  const byteLength = totalLength(chunks);
  if (byteLength === 0) return;
  const written =
    byteLength <= QUICK_BYTES ? writevSync(file.number, chunks) : (await writeLater(file.number, chunks)).bytesWritten;
  // A full disk shows first as a short write. Writing the rest brings out the error.
  if (written < byteLength) await writeAll(file, [Buffer.concat(chunks).subarray(written)]);
}

function createOutput(path: string): OutputFile {
  const file = new Descriptor(path, 'wx');
  let latest: Promise<void> | undefined;
  const run = (work: () => void | Promise<void>): Promise<void> => {
    latest = at(path, work);
    return latest;
  };
  // Linux reports a failed write to the disk only once, so the failure is kept for the close.
  let earlySyncs = Promise.resolve();
  const output: OutputFile = {
    name: path,
    write: (chunks) => run(() => writeAll(file, chunks)),
    startSync() {
      earlySyncs = earlySyncs.then(() => fsyncLater(file.number));
      earlySyncs.catch(() => {});
    },
    close: (options) => run(() => earlySyncs.then(() => (options?.sync ? file.syncAndClose() : file.close()))),
    async abort() {
      await Promise.allSettled([latest, earlySyncs]);
      await at(path, () => file.close()).catch(() => {});
      await rm(path, { force: true }).catch(() => {});
    },
  };
  // Not enumerable, so that a wrapper which spreads this object around its own `write` does not claim it too.
  return Object.defineProperty(output, 'takesSharedMemory', { value: true });
}

async function statEntry(path: string): Promise<Entry | undefined> {
  try {
    const stats = await stat(path);
    const entry = { name: basename(path), isDirectory: stats.isDirectory(), size: stats.size };
    return stats.isFile() || stats.isDirectory() ? entry : { ...entry, isSpecial: true };
  } catch (cause) {
    return ignoreNotFound(fileSystemError(path, cause));
  }
}

async function listEntries(path: string): Promise<Entry[]> {
  const names = (await readdir(path)).sort();
  const entries = await Promise.all(names.map((name) => statEntry(join(path, name))));
  return entries.filter((entry) => entry !== undefined);
}

async function removeIfEmpty(path: string): Promise<void> {
  await at(path, () => rmdir(path)).catch((error: SkepError) => {
    if (error.code !== 'NOT_FOUND' && error.code !== 'ALREADY_EXISTS') throw error;
  });
}

/** The machine's own file system. */
export function localStorage(): Storage {
  return {
    origin: moduleExport(import.meta.url, localStorage),
    open: (path) => at(path, () => openInput(path)),
    create: (path) => at(path, () => createOutput(path)),
    stat: statEntry,
    list: (path) => at(path, () => listEntries(path)),
    async makeDirectory(path) {
      await at(path, () => mkdirSync(path, { recursive: true }));
    },
    rename: (from, to) => at(to, () => rename(from, to)),
    remove: (path) => at(path, () => rm(path, { recursive: true, force: true })),
    removeIfEmpty,
    async syncDirectory(path) {
      // Windows cannot open a directory, and its file system journals names by itself.
      if (process.platform !== 'win32') await at(path, () => new Descriptor(path, 'r').syncAndClose());
    },
  };
}
