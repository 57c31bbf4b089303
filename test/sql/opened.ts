import { onTestFinished } from 'vitest';
import { openWarehouse } from '../../src/index.ts';
import { tempFolder } from '../support/folders.ts';

/** Closed after the test. Upkeep runs only when asked. */
export async function opened(path = tempFolder()) {
  const warehouse = await openWarehouse(path, { upkeep: false });
  onTestFinished(() => warehouse.close());
  return warehouse;
}
