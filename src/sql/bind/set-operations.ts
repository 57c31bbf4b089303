// UNION, INTERSECT, EXCEPT and VALUES: rows from several places under common types.

import { formatType } from '../../formats/batch/type-text.ts';
import { BOOLEAN, type Field, INT } from '../../formats/batch/types.ts';
import { call, cast, column } from '../../formats/expression/build.ts';
import { commonType } from '../../formats/expression/coerce.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { invalid, type Placed } from '../errors.ts';
import { columnOf, distinct, filter, join, type Plan, project, type WindowCall } from '../plan/plan.ts';
import type { OfKind, QueryBody } from '../syntax/query-tree.ts';
import type { Context } from './context.ts';
import type { Relation } from './scope.ts';
import { TermBinder } from './terms.ts';

type SetOperation = OfKind<QueryBody, 'set'>;

/** A field for each position, of a type that holds every row's value there. */
function commonFields(context: Context, rows: readonly (readonly Expression[])[], place: Placed): Field[] {
  const odd = rows.find((row) => row.length !== rows[0].length);
  if (odd) throw invalid(`one part has ${rows[0].length} columns and another has ${odd.length}`, place);
  return rows[0].map((_, index) => {
    const types = rows.map((row) => row[index].type);
    const type = commonType(types);
    if (!type) throw invalid(`column ${index + 1} mixes ${[...new Set(types.map(formatType))].join(' and ')}`, place);
    return { name: context.newName('column'), type };
  });
}

export function bindValues(context: Context, body: OfKind<QueryBody, 'values'>): Relation {
  const { bind } = new TermBinder(context);
  const given = body.rows.map((row) => row.map(bind));
  const fields = commonFields(context, given, body);
  const rows = given.map((row) => row.map((value, index) => cast(value, fields[index].type)));
  const columns = fields.map((field, index) => ({ name: `col${index + 1}`, value: columnOf(field) }));
  return { plan: { kind: 'values', fields, rows }, columns };
}

/** Numbers the copies of each row, which makes them distinct. */
function numbered(context: Context, input: Plan): Plan {
  const copy: WindowCall = {
    name: context.newName('copy'),
    type: INT,
    function: 'row_number',
    args: [],
    distinct: false,
    ignoreNulls: false,
    frame: { unit: 'rows', start: 0, end: 0 },
  };
  const fields = [...input.fields, { name: copy.name, type: INT }];
  return { kind: 'window', fields, input, partitionBy: input.fields.map(columnOf), orderBy: [], calls: [copy] };
}

function intersectOrExcept(context: Context, { operator, all }: SetOperation, inputs: readonly Plan[]): Plan {
  const [left, right] = all ? inputs.map((input) => numbered(context, input)) : [distinct(inputs[0]), inputs[1]];
  const same = left.fields.map((field, index) => call('<=>', [columnOf(field), columnOf(right.fields[index])]));
  const mark = context.newName('exists');
  const found = column(mark, BOOLEAN);
  return filter(join('mark', left, right, same, mark), [operator === 'intersect' ? found : call('not', [found])]);
}

/** The operands of a set operation. A run of unions counts as one, where that changes no result. */
export function operandsOf(operation: SetOperation): QueryBody[] {
  const operands = [operation.right];
  let { left } = operation;
  while (
    operation.operator === 'union' &&
    left.kind === 'set' &&
    left.operator === 'union' &&
    (left.all || !operation.all)
  ) {
    operands.push(left.right);
    left = left.left;
  }
  return [left, ...operands.reverse()];
}

export function bindSetOperation(context: Context, operation: SetOperation, operands: readonly Relation[]): Relation {
  const common = commonFields(
    context,
    operands.map(({ columns }) => columns.map(({ value }) => value)),
    operation,
  );
  const inputs = operands.map(({ plan, columns }) =>
    project(
      plan,
      columns.map(({ name, value }, index) => ({
        name: context.newName(name),
        value: cast(value, common[index].type),
      })),
    ),
  );
  const union: Plan = { kind: 'union', fields: common, inputs };
  const plan =
    operation.operator !== 'union'
      ? intersectOrExcept(context, operation, inputs)
      : operation.all
        ? union
        : distinct(union);
  return {
    plan,
    columns: operands[0].columns.map(({ name }, index) => ({ name, value: columnOf(plan.fields[index]) })),
  };
}
