// UPDATE, DELETE and MERGE.

import type { MergeOptions, Table, WriteResult } from '../../catalog/index.ts';
import type { Field } from '../../formats/batch/types.ts';
import { referencedPaths } from '../../formats/expression/analyze.ts';
import { and, call, column, field } from '../../formats/expression/build.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import type { QueryBinder } from '../bind/query.ts';
import { aliased, type Relation, Scope, type Visible, visibleFields } from '../bind/scope.ts';
import { bindSource, tableRelation } from '../bind/sources.ts';
import { TermBinder } from '../bind/terms.ts';
import { invalid } from '../errors.ts';
import { filter, type Output } from '../plan/plan.ts';
import type { OfKind } from '../syntax/query-tree.ts';
import type { Assignment, DataStatement, MergeClause } from '../syntax/statement-tree.ts';
import { fieldsNamed, valueFor } from './clauses.ts';
import type { Handlers, Outcome, Run } from './run.ts';

type Change = OfKind<DataStatement, 'update' | 'delete'>;
type Merge = OfKind<DataStatement, 'merge'>;

const ROW_ID = 'ROW__ID';

const allFields = (table: Table): Field[] => [...table.schema.fields, ...table.virtualColumns.fields];
const byName = (outputs: readonly Output[]): Record<string, Expression> =>
  Object.fromEntries(outputs.map(({ name, value }) => [name, value]));

/** The members of one of the two structs that the catalog's MERGE offers. */
function membersOf(side: 'target' | 'source', fields: readonly Field[]): (name: string) => Expression {
  const struct = column(side, { kind: 'struct', fields });
  return (name) => field(struct, name);
}

function bindAssignments(table: Table, assignments: readonly Assignment[], binder: TermBinder): Output[] {
  return fieldsNamed(assignments, table.schema.fields).map((target, index) => ({
    name: target.name,
    value: valueFor(table, target, assignments[index].value, binder),
  }));
}

function hasSubquery(node: unknown): boolean {
  return typeof node === 'object' && node !== null && ('query' in node || Object.values(node).some(hasSubquery));
}

function changeDirectly(run: Run, table: Table, change: Change): Promise<WriteResult> {
  const binder = new TermBinder(run.context, new Scope(visibleFields(allFields(table), change.alias ?? table.name)));
  const options = { ...run.threading, where: change.where && and(binder.conditions(change.where)) };
  if (change.kind === 'delete') return table.delete(options);
  return table.update({ ...options, set: byName(bindAssignments(table, change.assignments, binder)) });
}

/** A query finds the rows' identities and new values, and a MERGE on the identities applies them. */
async function changeByQuery(run: Run, table: Table, change: Change): Promise<WriteResult> {
  const queries = await run.binderFor(change);
  const target = aliased(tableRelation(queries, table), { name: change.alias ?? table.name }, change);
  const scope = new Scope(target.columns);
  const subqueries = queries.subqueries();
  const binder = new TermBinder(run.context, scope, { subquery: subqueries.bind });
  const conditions = binder.conditions(change.where);
  const chosen = filter(subqueries.attach(target.plan), conditions);
  const assigned = change.kind === 'update' ? bindAssignments(table, change.assignments, binder) : [];
  const identity = [ROW_ID, ...table.definition.partitionColumns.map(({ name }) => name)];
  const keys = identity.map((name) => (scope.find(undefined, name.toLowerCase(), change) as Visible).value);
  const columns = [...keys, ...assigned.map(({ value }) => value)].map((value, index) => ({
    name: `c${index}`,
    value,
  }));
  const rows = run.scanOf(queries, { plan: subqueries.attach(chosen), columns });
  const [ofTarget, ofSource] = [membersOf('target', allFields(table)), membersOf('source', rows.schema.fields)];
  const on = and(
    identity.map((name, index) => call(index === 0 ? '=' : '<=>', [ofTarget(name), ofSource(`c${index}`)])),
  );
  const update = byName(assigned.map(({ name }, index) => ({ name, value: ofSource(`c${keys.length + index}`) })));
  return table.merge(rows, {
    ...run.threading,
    on,
    whenMatched: [change.kind === 'update' ? { update } : { delete: true }],
    operation: change.kind === 'update' ? 'UPDATE' : 'DELETE',
  });
}

async function openChangeable(run: Run, statement: Change | Merge): Promise<Table> {
  const table = await run.openTable(statement.table);
  if (table.definition.transactional === 'full') return table;
  const needed = "STORED AS ORC TBLPROPERTIES ('transactional'='true')";
  throw invalid(
    `${statement.kind.toUpperCase()} needs a full transactional table, ${needed}, which ${table.name} is not`,
    statement.table,
  );
}

function bindInsertClause(table: Table, clause: OfKind<MergeClause, 'insert'>, binder: TermBinder): Output[] {
  const names = clause.columns ?? table.schema.fields.map(({ name }) => ({ name, at: clause.at }));
  if (names.length !== clause.values.length)
    throw invalid(`${clause.values.length} values are given for ${names.length} columns`, clause);
  return bindAssignments(
    table,
    names.map((name, index) => ({ ...name, value: clause.values[index] })),
    binder,
  );
}

/** `source` are the source's columns by the names that they have in its rows. */
function bindMerge(
  queries: QueryBinder,
  table: Table,
  merge: Merge,
  source: ReadonlyMap<string, Visible>,
): { options: MergeOptions; expressions: Expression[] } {
  const ofTarget = membersOf('target', allFields(table));
  const ofSource = membersOf(
    'source',
    [...source].map(([name, { value }]) => ({ name, type: value.type })),
  );
  const targetColumns = allFields(table).map(({ name }) => ({
    name: name.toLowerCase(),
    table: merge.alias ?? table.name,
    value: ofTarget(name),
  }));
  const sourceColumns = [...source].map(([name, visible]) => ({ ...visible, value: ofSource(name) }));
  const both = new TermBinder(queries.context, new Scope([...targetColumns, ...sourceColumns]));
  const sourceOnly = new TermBinder(queries.context, new Scope(sourceColumns));
  const on = and(both.conditions(merge.on));
  const clauses = merge.clauses.map((clause) => {
    const binder = clause.kind === 'insert' ? sourceOnly : both;
    const values =
      clause.kind === 'insert'
        ? bindInsertClause(table, clause, binder)
        : clause.kind === 'update'
          ? bindAssignments(table, clause.assignments, binder)
          : [];
    return { kind: clause.kind, when: clause.condition && and(binder.conditions(clause.condition)), values };
  });
  const whenMatched = clauses
    .filter(({ kind }) => kind !== 'insert')
    .map(({ kind, when, values }) =>
      kind === 'delete' ? { when, delete: true as const } : { when, update: byName(values) },
    );
  const whenNotMatched = clauses
    .filter(({ kind }) => kind === 'insert')
    .map(({ when, values }) => ({ when, insert: byName(values) }));
  const expressions = [
    on,
    ...clauses.flatMap(({ when, values }) => [...(when ? [when] : []), ...values.map(({ value }) => value)]),
  ];
  return { options: { on, whenMatched, whenNotMatched }, expressions };
}

async function mergeInto(run: Run, table: Table, merge: Merge): Promise<WriteResult> {
  const queries = await run.binderFor(merge);
  const { plan, columns } = bindSource(queries, merge.source);
  const offered = columns.map((visible, index): [string, Visible] => [`${visible.name}#${index}`, visible]);
  // Binding once over all of the source's columns shows which of them need to be read.
  const paths = bindMerge(queries, table, merge, new Map(offered)).expressions.flatMap(referencedPaths);
  const read = new Set(paths.map(([, name]) => name));
  const used = offered.filter(([name], index) => read.has(name) || index === 0);
  const rows: Relation = { plan, columns: used.map(([name, { value }]) => ({ name, value })) };
  return table.merge(run.scanOf(queries, rows), {
    ...run.threading,
    ...bindMerge(queries, table, merge, new Map(used)).options,
  });
}

function change(outer: Run, statement: Change): Promise<Outcome> {
  return outer.write(async (run) => {
    const table = await openChangeable(run, statement);
    return [await (hasSubquery(statement) ? changeByQuery : changeDirectly)(run, table, statement)];
  });
}

export const CHANGES: Handlers<'update' | 'delete' | 'merge'> = {
  update: change,
  delete: change,
  merge: (outer, statement) =>
    outer.write(async (run) => [await mergeInto(run, await openChangeable(run, statement), statement)]),
};
