import type { Check, ColumnDefinition } from '../../catalog/index.ts';
import { invalid, unsupported } from '../errors.ts';
import type { ColumnDefinition as ColumnClause, Constraint } from '../syntax/statement-tree.ts';
import { fieldsNamed } from './clauses.ts';

export interface Constrained {
  readonly columns: readonly ColumnDefinition[];
  readonly checks: readonly Check[];
}

/** A column without its constraints. */
export function bareColumn({ name, type, comment }: ColumnClause): ColumnDefinition {
  return comment === undefined ? { name, type } : { name, type, comment };
}

function addConstraint({ columns, checks }: Constrained, constraint: Constraint): Constrained {
  const named = fieldsNamed(
    constraint.columns.map((name) => ({ name, at: constraint.at })),
    columns,
  );
  // Hive keeps a disabled constraint only as a hint to its planner.
  if (!constraint.enforced && constraint.kind !== 'notNull') return { columns, checks };
  if (constraint.kind === 'key') throw unsupported(`a ${constraint.spelling} without DISABLE NOVALIDATE`, constraint);
  if (constraint.kind === 'check')
    return { columns, checks: [...checks, { name: constraint.name, condition: constraint.text }] };
  if (named.length === 0) throw invalid('this constraint belongs after the type of a column', constraint);
  const added = constraint.kind === 'notNull' ? { notNull: constraint.enforced } : { default: constraint.text };
  return { columns: columns.map((column) => (named.includes(column) ? { ...column, ...added } : column)), checks };
}

export function constrained(table: Constrained, constraints: readonly Constraint[]): Constrained {
  return constraints.reduce(addConstraint, table);
}
