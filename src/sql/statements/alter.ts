import type { CompactionKind, PartitionSpec, Table, TableChanges, TableDefinition } from '../../catalog/index.ts';
import { SkepError } from '../../formats/errors.ts';
import { assignTo, call } from '../../formats/expression/build.ts';
import { storedAs } from '../../formats/files/registry.ts';
import { valueLiteral } from '../bind/literals.ts';
import { TermBinder } from '../bind/terms.ts';
import { failure, invalid, unsupported } from '../errors.ts';
import type { OfKind } from '../syntax/query-tree.ts';
import type { PartitionTerm, TableChange } from '../syntax/statement-tree.ts';
import { fieldsNamed, partitionFields, partitionOf, refuseInTransaction, resolvePath, storageOf } from './clauses.ts';
import { bareColumn, type Constrained, constrained, withRenamedColumn } from './constraints.ts';
import type { Handlers, Run } from './run.ts';

const COMPACTION_KINDS: readonly string[] = ['minor', 'major', 'rebalance'] satisfies CompactionKind[];
const FOR_PARTITIONS: readonly TableChange['kind'][] = ['compact', 'concatenate', 'renamePartition', 'setLocation'];

function changeColumn({ columns, checks }: TableDefinition, change: OfKind<TableChange, 'changeColumn'>): Constrained {
  const { at, first, after } = change;
  const [old] = fieldsNamed([change], columns);
  const others = columns.filter((column) => column !== old);
  const place = first
    ? 0
    : after
      ? others.indexOf(fieldsNamed([{ name: after, at }], others)[0]) + 1
      : columns.indexOf(old);
  return constrained(
    {
      columns: others.toSpliced(place, 0, { ...old, ...bareColumn(change.column) }),
      checks: checks.map((check) => withRenamedColumn(check, change.name, change.column.name)),
    },
    change.column.constraints,
  );
}

/** The changes that touch only the table's definition. */
function definitionChanges(run: Run, definition: TableDefinition, change: TableChange): TableChanges {
  const { columns, checks, properties, storage } = definition;
  switch (change.kind) {
    case 'setProperties':
      return { properties: change.properties, comment: change.properties.comment };
    case 'unsetProperties': {
      const unknown = change.names.find((name) => !Object.hasOwn(properties, name));
      if (unknown !== undefined && !change.ifExists)
        throw failure('NOT_FOUND', `there is no property '${unknown}'`, change);
      return { properties: Object.fromEntries(change.names.map((name) => [name, null])) };
    }
    case 'setSerde':
      return {
        serdeProperties: change.properties,
        format: change.serde === undefined ? undefined : { ...storage, serde: change.serde },
      };
    case 'setFileFormat':
      return { format: storageOf(change, storedAs('textfile')) };
    case 'setLocation':
      return { location: resolvePath(run, change.location) };
    case 'setBuckets':
      return { bucketing: change.buckets ?? null };
    case 'addColumns': {
      const all = [...(change.replace ? [] : columns), ...change.columns.map(bareColumn)];
      return constrained(
        { columns: all, checks },
        change.columns.flatMap(({ constraints }) => constraints),
      );
    }
    case 'changeColumn':
      return changeColumn(definition, change);
    case 'addConstraint':
      return constrained(definition, [change.constraint]);
    case 'dropConstraint':
      if (!checks.some(({ name }) => name === change.name))
        throw failure('NOT_FOUND', `there is no CHECK constraint '${change.name}'`, change);
      return { checks: checks.filter(({ name }) => name !== change.name) };
    default:
      throw new SkepError('INTERNAL', `${change.kind} is no change of a definition`);
  }
}

/** DROP PARTITION may also compare, as in `(year < 2020)`. */
async function partitionsMatching(run: Run, table: Table, terms: readonly PartitionTerm[]): Promise<PartitionSpec[]> {
  if (terms.every(({ operator = '=' }) => operator === '=')) return [partitionOf(run, table, terms) as PartitionSpec];
  const keys = table.definition.partitionColumns;
  const tests = terms.map((term) => {
    const [key] = partitionFields(table, [term]);
    if (!term.value) throw invalid(`expected a comparison after ${term.name}`, term);
    const bound = assignTo(new TermBinder(run.context).bind(term.value), key.type);
    return (spec: PartitionSpec): boolean => {
      const result = call(term.operator as string, [assignTo(valueLiteral(spec[key.name]), key.type), bound]);
      return result.kind === 'literal' && result.value === true;
    };
  });
  const specs = (await table.partitions()).map(({ values }) =>
    Object.fromEntries(keys.map(({ name }, index) => [name, values[index]])),
  );
  return specs.filter((spec) => tests.every((test) => test(spec)));
}

async function compact(
  run: Run,
  table: Table,
  change: OfKind<TableChange, 'compact'>,
  partition: PartitionSpec | undefined,
): Promise<void> {
  if (!COMPACTION_KINDS.includes(change.type))
    throw invalid(`a compaction is 'minor', 'major' or 'rebalance', not '${change.type}'`, change);
  const { buckets, wait } = change;
  if (buckets !== undefined && change.type !== 'rebalance')
    throw invalid("only 'rebalance' takes a number of buckets", change);
  const compactions = await table.compact(change.type as CompactionKind, {
    ...run.threading,
    partition,
    buckets,
    wait,
  });
  const failed = compactions.find(({ state }) => state === 'failed');
  if (failed) throw new SkepError('ABORTED', `the compaction failed: ${failed.reason}`);
}

async function applyChange(
  run: Run,
  table: Table,
  change: TableChange,
  partition: PartitionSpec | undefined,
): Promise<unknown> {
  const specOf = (terms: readonly PartitionTerm[]): PartitionSpec => partitionOf(run, table, terms) as PartitionSpec;
  switch (change.kind) {
    case 'addPartitions': {
      const partitions = change.partitions.map(({ spec, location }) => ({
        spec: specOf(spec),
        location: location && resolvePath(run, location),
      }));
      return table.addPartitions(partitions, { ifNotExists: change.ifNotExists });
    }
    case 'dropPartitions': {
      const specs = (await Promise.all(change.specs.map((terms) => partitionsMatching(run, table, terms)))).flat();
      return specs.length > 0 && table.dropPartitions(specs, { ifExists: change.ifExists });
    }
    case 'renamePartition':
      if (!partition) throw invalid('expected the PARTITION to rename before RENAME', change);
      return table.renamePartition(partition, specOf(change.to));
    case 'compact':
      return compact(run, table, change, partition);
    case 'concatenate':
      return table.concatenate(partition);
    case 'purgeHistory':
      return table.purgeHistory();
    default:
      if (change.kind === 'setLocation' && partition)
        return table.setPartitionLocation(partition, resolvePath(run, change.location));
      return table.alter(definitionChanges(run, table.definition, change));
  }
}

export const ALTERATIONS: Handlers<'alterTable'> = {
  async alterTable(run, statement) {
    const { change, partition } = statement;
    refuseInTransaction(run, 'ALTER', statement);
    if (partition && !FOR_PARTITIONS.includes(change.kind))
      throw unsupported('this change to a single partition', change);
    const table = await run.openTable(statement.table);
    if (change.kind !== 'rename') await applyChange(run, table, change, partitionOf(run, table, partition));
    else
      await (await run.scopeOf(statement.table)).warehouse.renameTable(
        run.qualify(statement.table),
        run.qualify(change.to),
      );
  },
};
