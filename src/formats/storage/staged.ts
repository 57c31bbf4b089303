import { SkepError } from '../errors.ts';
import type { OutputFile, Storage } from './storage.ts';

/** Whether there is a file to replace. */
async function checkTarget(storage: Storage, path: string, overwrite: boolean): Promise<boolean> {
  const entry = await storage.stat(path);
  if (!entry) return false;
  if (entry.isDirectory || entry.isSpecial)
    throw new SkepError('ALREADY_EXISTS', `${path}: it exists, and is no ordinary file`);
  if (!overwrite) throw new SkepError('ALREADY_EXISTS', `${path}: it exists; give the overwrite option to replace it`);
  return true;
}

/** A file that appears only when it is closed. Unless the storage sees to that, it has a hidden name until then. */
export async function createStaged(
  { storage, path }: { storage: Storage; path: string },
  overwrite: boolean,
): Promise<OutputFile> {
  await checkTarget(storage, path, overwrite);
  if (storage.isObjectStore?.(path)) return storage.create(path, { overwrite });
  const folder = path.replace(/[^/\\]*$/, '');
  const stagedPath = `${folder}.skep-${crypto.randomUUID()}`;
  const staged = await storage.create(stagedPath).catch((error: SkepError) => {
    throw new SkepError(error.code, error.message.replace(stagedPath, path), { cause: error.cause });
  });
  return {
    name: path,
    takesSharedMemory: staged.takesSharedMemory,
    write: (chunks) => staged.write(chunks),
    async close(options) {
      const replaces = await checkTarget(storage, path, overwrite);
      // The old contents must not give way to new ones that a power cut could still take.
      await staged.close({ sync: options?.sync || replaces });
      await storage.rename(stagedPath, path);
    },
    abort: () => staged.abort(),
  };
}
