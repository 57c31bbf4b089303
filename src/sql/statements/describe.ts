import type { ColumnDefinition, PartitionInfo, Properties, Table } from '../../catalog/index.ts';
import { formatType } from '../../formats/batch/type-text.ts';
import { suggestion } from '../../formats/suggest.ts';
import { failure } from '../errors.ts';
import { allFunctionNames, helpOn } from '../functions/help.ts';
import { isFunctionProperty } from '../functions/stored-functions.ts';
import { shownProperties, statisticsOf } from './analyze.ts';
import { padded } from './as-printed.ts';
import { fieldsNamed, partitionOf } from './clauses.ts';
import { type Handlers, report, reportLines } from './run.ts';

const TABLE_TYPES = { managed: 'MANAGED_TABLE', external: 'EXTERNAL_TABLE', view: 'VIRTUAL_VIEW' };

type Line = readonly (string | undefined)[];

const columnLine = ({ name, type, comment }: ColumnDefinition): Line => [name, formatType(type), comment];
const section = (title: string, lines: readonly Line[]): Line[] =>
  lines.length > 0 ? [[], [`# ${title}`], ...lines] : [];
const propertyLines = (title: string, properties: Properties): Line[] => [
  [title],
  ...Object.entries(properties).map((entry) => ['', ...entry]),
];

function columnDetails(table: Table, partition: PartitionInfo | undefined, column: ColumnDefinition): Line[] {
  const figures = statisticsOf(table, partition).columns?.[column.name] ?? {};
  return [
    ['col_name', column.name],
    ['data_type', formatType(column.type)],
    ...Object.entries(figures),
    ['comment', column.comment],
  ];
}

function details(described: Table, partition: PartitionInfo | undefined): Line[] {
  const { database, definition, location, createdAt } = described;
  const { kind, view, storage, bucketing, comment } = definition;
  const table = [
    ['Database:', database],
    ['CreateTime:', createdAt.toISOString()],
    view ? ['Original Query:', view.text] : ['Location:', partition?.location ?? location],
    ['Table Type:', TABLE_TYPES[kind]],
    ...propertyLines('Table Parameters:', {
      ...shownProperties(described, partition),
      ...(comment !== undefined && { comment }),
    }),
  ];
  const files = [
    ['SerDe Library:', storage.serde],
    ['InputFormat:', storage.inputFormat],
    ['OutputFormat:', storage.outputFormat],
    ['Num Buckets:', String(bucketing?.count ?? -1)],
    ['Bucket Columns:', `[${bucketing?.columns.join(', ') ?? ''}]`],
    ['Sort Columns:', `[${bucketing?.sortedBy?.map(({ name }) => name).join(', ') ?? ''}]`],
    ...propertyLines('Storage Desc Params:', definition.serdeProperties),
  ];
  return [...section('Detailed Table Information', table), ...section('Storage Information', view ? [] : files)];
}

export const DESCRIPTIONS: Handlers<'describeTable' | 'describeDatabase' | 'describeFunction'> = {
  async describeTable(run, statement) {
    const table = await run.openTable(statement.table);
    const { columns, partitionColumns } = table.definition;
    const spec = partitionOf(run, table, statement.partition);
    const [partition] = spec ? await table.partitions(spec) : [];
    if (spec && !partition) throw failure('NOT_FOUND', `${table.name} has no such partition`, statement);
    const all = [...columns, ...partitionColumns];
    const lines = statement.column
      ? fieldsNamed([{ name: statement.column, at: statement.at }], all).flatMap((column) =>
          statement.detailed ? columnDetails(table, partition, column) : [columnLine(column)],
        )
      : [
          ...all.map(columnLine),
          ...section('Partition Information', partitionColumns.map(columnLine)),
          ...(statement.detailed ? details(table, partition) : []),
        ];
    const rows = lines.map(([name = '', type = '', comment = '']) => [name, type, comment]);
    return { ...report('col_name STRING, data_type STRING, comment STRING', rows), asPrinted: padded };
  },

  async describeDatabase(run, statement) {
    const { name, comment = '', location, properties } = await run.warehouse.describeDatabase(statement.name);
    const parameters = statement.extended
      ? `{${Object.entries(properties)
          .filter(([key]) => !isFunctionProperty(key))
          .map((entry) => entry.join('='))
          .join(', ')}}`
      : '';
    return report('db_name STRING, comment STRING, location STRING, parameters STRING', [
      [name, comment, location, parameters],
    ]);
  },

  async describeFunction(run, statement) {
    const { name } = statement;
    const help = run.session.macros.has(name)
      ? `${name}: a macro of this session`
      : (run.context.userFunction(name)?.help ?? helpOn(name));
    if (!help)
      throw failure('NOT_FOUND', `there is no function '${name}'${suggestion(name, allFunctionNames())}`, statement);
    return reportLines('tab_name', [help]);
  },
};
