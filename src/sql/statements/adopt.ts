// CREATE TABLE on a transactional table's folder that Hive or Trino wrote.

import type { TableOptions } from '../../catalog/index.ts';
import { invalid } from '../errors.ts';
import type { OfKind } from '../syntax/query-tree.ts';
import type { DefinitionStatement } from '../syntax/statement-tree.ts';
import { refuseInTransaction } from './clauses.ts';
import type { Run } from './run.ts';

type CreateTable = OfKind<DefinitionStatement, 'createTable'>;

/** It holds Hive's list of valid write ids, and is not kept with the table. */
const WRITE_IDS_PROPERTY = 'skep.adopt.write.ids';

export function isAdoption({ properties }: CreateTable): boolean {
  return properties?.[WRITE_IDS_PROPERTY] !== undefined;
}

export async function adopt(run: Run, statement: CreateTable, options: TableOptions): Promise<void> {
  const { [WRITE_IDS_PROPERTY]: validWriteIds, ...properties } = options.properties ?? {};
  const { location, ifNotExists } = options;
  refuseInTransaction(run, 'adopting a table', statement);
  if (!location || statement.query || statement.modifiers.includes('temporary'))
    throw invalid(`'${WRITE_IDS_PROPERTY}' needs a LOCATION, and goes with neither TEMPORARY nor AS SELECT`, statement);
  const name = run.qualify(statement.table);
  if (ifNotExists && (await run.warehouse.hasTable(name))) return;
  await run.warehouse.adoptTable(name, { ...options, properties, location, validWriteIds });
}
