import { type FileHandle, mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { Arena } from '../batch/arena.ts';
import { totalLength } from '../batch/concat.ts';
import { corrupt, type ErrorCode, errorAt, SkepError } from '../errors.ts';
import { moduleExport } from '../workers/module-export.ts';
import { checkRange, type Entry, type InputFile, type OutputFile, type Storage } from './storage.ts';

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

function at<T>(path: string, work: Promise<T>): Promise<T> {
  return work.catch((cause) => Promise.reject(fileSystemError(path, cause)));
}

async function openInput(path: string): Promise<InputFile> {
  const handle = await open(path, 'r');
  const stats = await handle.stat();
  const { size } = stats;
  if (!stats.isFile()) {
    await handle.close();
    throw new SkepError(
      'INVALID_ARGUMENT',
      `it is ${stats.isDirectory() ? 'a folder' : 'a pipe or device'}, not a file`,
    );
  }
  return {
    name: path,
    size,
    async read(offset, length, arena = new Arena()) {
      checkRange({ name: path, size }, offset, length);
      const bytes = arena.bytes(length);
      for (let done = 0; done < length; ) {
        const { bytesRead } = await at(path, handle.read(bytes, done, length - done, offset + done));
        if (bytesRead === 0) throw corrupt(`${path}: it became shorter while it was being read`);
        done += bytesRead;
      }
      return bytes;
    },
    close: () => at(path, handle.close()),
  };
}

async function writeAll(handle: FileHandle, chunks: readonly Uint8Array[]): Promise<void> {
  if (totalLength(chunks) === 0) return;
  const { bytesWritten } = await handle.writev(chunks);
  // A full disk shows first as a short write. Writing the rest brings out the error.
  if (bytesWritten < totalLength(chunks)) await handle.writeFile(Buffer.concat(chunks).subarray(bytesWritten));
}

async function syncAndClose(handle: FileHandle): Promise<void> {
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

async function createOutput(path: string): Promise<OutputFile> {
  const handle = await open(path, 'wx');
  return {
    name: path,
    write: (chunks) => at(path, writeAll(handle, chunks)),
    close: (options) => at(path, options?.sync ? syncAndClose(handle) : handle.close()),
    async abort() {
      await handle.close().catch(() => {});
      await rm(path, { force: true }).catch(() => {});
    },
  };
}

async function statEntry(path: string): Promise<Entry | undefined> {
  try {
    const stats = await stat(path);
    const entry = { name: basename(path), isDirectory: stats.isDirectory(), size: stats.size };
    return stats.isFile() || stats.isDirectory() ? entry : { ...entry, isSpecial: true };
  } catch (cause) {
    const error = fileSystemError(path, cause);
    if (error.code === 'NOT_FOUND') return undefined;
    throw error;
  }
}

async function listEntries(path: string): Promise<Entry[]> {
  const names = (await readdir(path)).sort();
  const entries = await Promise.all(names.map((name) => statEntry(join(path, name))));
  return entries.filter((entry) => entry !== undefined);
}

/** The machine's own file system. */
export function localStorage(): Storage {
  return {
    origin: moduleExport(import.meta.url, localStorage),
    open: (path) => at(path, openInput(path)),
    create: (path) => at(path, createOutput(path)),
    stat: statEntry,
    list: (path) => at(path, listEntries(path)),
    async makeDirectory(path) {
      await at(path, mkdir(path, { recursive: true }));
    },
    rename: (from, to) => at(to, rename(from, to)),
    remove: (path) => at(path, rm(path, { recursive: true, force: true })),
    async syncDirectory(path) {
      // Windows cannot open a directory, and its file system journals names by itself.
      if (process.platform !== 'win32') await at(path, open(path, 'r').then(syncAndClose));
    },
  };
}
