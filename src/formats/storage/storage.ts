import type { Arena } from '../batch/arena.ts';
import { corrupt } from '../errors.ts';
import { loadExport, type ModuleExport } from '../workers/module-export.ts';

/** A file open for reading: a length and a way to fetch a range. */
export interface InputFile {
  /** What to call the file in messages. */
  readonly name: string;
  readonly size: number;
  /** Set where a read has no delay worth hiding, so that readers take small pieces as they need them. */
  readonly isLocal?: boolean;
  /** Exactly `length` bytes, in `arena` if one is given. Callers must not change them. */
  read(offset: number, length: number, arena?: Arena): Promise<Uint8Array>;
  close(): Promise<void>;
}

/** A new file, written from start to end. */
export interface OutputFile {
  readonly name: string;
  /** Set if the chunks may lie in shared memory, which many of Node's web APIs refuse. */
  readonly takesSharedMemory?: boolean;
  /** Appends the chunks. One call at a time; the caller may reuse them once it resolves. */
  write(chunks: readonly Uint8Array[]): Promise<void>;
  /** Starts moving what was written to the disk, so that a `sync` at the close has little left to do. */
  startSync?(): void;
  /** With `sync`, the contents survive power loss. The name does once its directory is synced too. */
  close(options?: { readonly sync?: boolean }): Promise<void>;
  /** Closes and removes the file. It never fails. */
  abort(): Promise<void>;
}

/** A file or a folder, as a storage lists it. */
export interface Entry {
  /** The last part of the path. */
  readonly name: string;
  readonly isDirectory: boolean;
  readonly size: number;
  /** A device, pipe or socket. */
  readonly isSpecial?: boolean;
}

/**
 * Where files live. Paths are joined with '/'. A failure is a SkepError that names the path, with the code NOT_FOUND,
 * ALREADY_EXISTS or IO_ERROR.
 */
export interface Storage {
  /** How another thread gets the same storage. Without it, work on this storage stays on the calling thread. */
  readonly origin?: StorageOrigin;
  /** With `knownSize`, a remote storage asks for nothing yet. A missing or shorter file then fails the first read. */
  open(path: string, knownSize?: number): Promise<InputFile>;
  /**
   * Fails if the file exists, and may if its directory does not. An object store finds out only in `close`, when the
   * file appears whole, and it alone is given `overwrite`.
   */
  create(path: string, options?: { readonly overwrite?: boolean }): Promise<OutputFile>;
  stat(path: string): Promise<Entry | undefined>;
  /** A directory's entries, sorted by name. */
  list(path: string): Promise<Entry[]>;
  /** Makes a directory and any missing parents. */
  makeDirectory(path: string): Promise<void>;
  /**
   * Atomic. It replaces a file, but never a directory that has entries. An object store instead copies each file,
   * over any of its name, awaits `beforeRemoving`, and removes the originals. Repeating that completes it.
   */
  rename(from: string, to: string, beforeRemoving?: () => Promise<void>): Promise<void>;
  /** Removes a file or a whole directory, if it is there. */
  remove(path: string): Promise<void>;
  /** Makes the names in a directory survive power loss. */
  syncDirectory(path: string): Promise<void>;
  /** Removes a directory if it is there and has no entries, even while others make some. */
  removeIfEmpty?(path: string): Promise<void>;
  /** Whether the path lies where there is no atomic rename. */
  isObjectStore?(path: string): boolean;
}

/** An exported function that takes `options` and returns a Storage. */
export interface StorageOrigin extends ModuleExport {
  readonly options?: unknown;
}

/** A storage as it travels in a job's input. */
export type StorageRef = Storage | StorageOrigin;

export function storageRef(storage: Storage): StorageRef {
  return storage.origin ?? storage;
}

/** Whether a job that holds this reference can leave the calling thread. */
export function isPortable(ref: StorageRef): ref is StorageOrigin {
  return !('open' in ref);
}

export async function resolveStorage(ref: StorageRef): Promise<Storage> {
  return isPortable(ref) ? (await loadExport<(options: unknown) => Storage>(ref))(ref.options) : ref;
}

/** Refuses a range, most likely taken from a file's own metadata, that does not lie inside the file. */
export function checkRange(file: Pick<InputFile, 'name' | 'size'>, offset: number, length: number): void {
  if (!(offset >= 0 && length >= 0 && offset + length <= file.size)) {
    throw corrupt(`${file.name}: it has ${file.size} bytes, but refers to ${length} at offset ${offset}`);
  }
}
