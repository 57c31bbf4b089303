import { SkepError } from '../errors.ts';
import type { Storage, StorageOrigin } from './storage.ts';

function refuse(path: string): Promise<never> {
  return Promise.reject(new SkepError('UNSUPPORTED', `${path}: this storage can only read single files`));
}

export function readOnlyStorage(open: Storage['open'], origin?: StorageOrigin): Storage {
  return {
    origin,
    open,
    create: refuse,
    stat: refuse,
    list: refuse,
    makeDirectory: refuse,
    rename: refuse,
    remove: refuse,
    syncDirectory: refuse,
  };
}
