import type { Check, ColumnDefinition } from '../../catalog/index.ts';
import { invalid, unsupported } from '../errors.ts';
import { tokenize } from '../syntax/lexer.ts';
import { parseTerm } from '../syntax/parse.ts';
import type { Term } from '../syntax/query-tree.ts';
import { quoteName } from '../syntax/quoting.ts';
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

/** The offsets at which a part of a parsed expression names a column. */
function offsetsOfColumn(node: unknown, name: string): number[] {
  if (typeof node !== 'object' || node === null) return [];
  const term = node as Term;
  if (term.kind === 'name') return term.name === name ? [term.at] : [];
  return Object.values(node).flatMap((child) => offsetsOfColumn(child, name));
}

/** The CHECK, with its text following a column's change of name. */
export function withRenamedColumn(check: Check, from: string, to: string): Check {
  const { condition } = check;
  if (typeof condition !== 'string' || from === to) return check;
  const offsets = new Set(offsetsOfColumn(parseTerm(condition), from));
  const renamed = tokenize(condition)
    .filter(({ startOffset }) => offsets.has(startOffset))
    .reduceRight(
      (text, { startOffset, image }) =>
        text.slice(0, startOffset) + quoteName(to) + text.slice(startOffset + image.length),
      condition,
    );
  return { ...check, condition: renamed };
}

export function constrained(table: Constrained, constraints: readonly Constraint[]): Constrained {
  return constraints.reduce(addConstraint, table);
}
