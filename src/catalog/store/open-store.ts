import { dirname } from 'node:path';
import { errorAt } from '../../formats/errors.ts';
import { localStorage } from '../../formats/storage/local.ts';
import type { Patience } from '../clock.ts';
import { makeLastingFolder } from '../definitions/locations.ts';
import { SqliteBackend } from './sqlite.ts';
import { Store } from './store.ts';

/** Within the warehouse. */
export const CATALOG_FILE = '_catalog/catalog.db';

/** Opens an embedded catalog, and makes or migrates it if need be. SQLite takes its file from the local disk. */
export async function openStore(path: string, patience: Patience): Promise<Store> {
  await makeLastingFolder({ storage: localStorage() }, dirname(path));
  let store: Store | undefined;
  try {
    store = new Store(new SqliteBackend(path), patience);
    await store.open();
    return store;
  } catch (error) {
    await store?.close();
    throw errorAt(path, error, 'IO_ERROR');
  }
}
