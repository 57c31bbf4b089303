import { allFunctionNames } from '../functions/help.ts';
import { shownProperties } from './analyze.ts';
import { padded } from './as-printed.ts';
import { partitionOf } from './clauses.ts';
import { createStatementOf } from './create-statement.ts';
import { matching } from './patterns.ts';
import { type Handlers, report, reportLines } from './run.ts';

type Kinds =
  | 'showDatabases'
  | 'showTables'
  | 'showColumns'
  | 'showPartitions'
  | 'showProperties'
  | 'showCreateTable'
  | 'showFunctions';

export const SHOWS: Handlers<Kinds> = {
  showDatabases: async (run, { pattern }) =>
    reportLines('database_name', matching(await run.warehouse.databaseNames(), pattern)),

  async showTables(run, { views, database = run.context.database, pattern }) {
    const temporary = await run.session.temporary;
    const hidden = (await temporary?.databaseNames())?.includes(database) ? await temporary?.tableNames(database) : [];
    const names = matching(
      [...new Set([...(await run.warehouse.tableNames(database)), ...(hidden ?? [])])].sort(),
      pattern,
    );
    const shown: string[] = [];
    for (const name of names)
      if (!views || (await run.openTable({ database, name, at: 0 })).definition.kind === 'view') shown.push(name);
    return reportLines('tab_name', shown);
  },

  async showColumns(run, { table, pattern }) {
    const names = (await run.openTable(table)).schema.fields.map(({ name }) => name);
    return { ...reportLines('field', matching(names, pattern)), asPrinted: padded };
  },

  async showPartitions(run, statement) {
    const table = await run.openTable(statement.table);
    const partitions = await table.partitions(partitionOf(run, table, statement.partition));
    return reportLines(
      'partition',
      partitions.map(({ name }) => name),
    );
  },

  async showProperties(run, { table: tableName, name }) {
    const table = await run.openTable(tableName);
    const entries = Object.entries(shownProperties(table)).sort(([a], [b]) => (a < b ? -1 : 1));
    return report(
      'prpt_name STRING, prpt_value STRING',
      entries.filter(([key]) => name === undefined || key === name),
    );
  },

  showCreateTable: async (run, { table }) =>
    reportLines('createtab_stmt', createStatementOf(await run.openTable(table))),

  showFunctions: async (run, { pattern }) =>
    reportLines(
      'tab_name',
      matching([...allFunctionNames(), ...run.session.macros.keys(), ...run.context.functions.keys()].sort(), pattern),
    ),
};
