import { type DataType, INT, itemType } from '../../formats/batch/types.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { suggestion } from '../../formats/suggest.ts';
import { invalid, placing } from '../errors.ts';
import { resolveTableFunction, TABLE_FUNCTIONS } from '../functions/table-functions.ts';
import { columnOf, type Plan } from '../plan/plan.ts';
import type { Alias, Call } from '../syntax/query-tree.ts';
import type { Context } from './context.ts';
import { aliased, type Relation } from './scope.ts';

/** Gives each row of `input` once for each row of the function. The relation names only the function's columns. */
export function bindTableFunction(
  context: Context,
  input: Plan,
  term: Call,
  args: readonly Expression[],
  { alias, outer }: { alias: Alias; outer: boolean },
): Relation {
  const user = context.userFunction(term.name, 'rows');
  if (!TABLE_FUNCTIONS.has(term.name) && !user) {
    throw invalid(`there is no table function '${term.name}'${suggestion(term.name, TABLE_FUNCTIONS.keys())}`, term);
  }
  if (term.over || term.distinct) throw invalid(`${term.name} takes neither DISTINCT nor OVER`, term);
  const { list, columns } = placing(term, () => resolveTableFunction(term.name, args, user));
  const item = {
    name: context.newName('item'),
    type: itemType(list.type as Extract<DataType, { kind: 'array' | 'map' }>),
  };
  const position = { name: context.newName('position'), type: INT };
  const plan: Plan = { kind: 'unnest', fields: [...input.fields, item, position], input, list, item, position, outer };
  return aliased({ plan, columns: columns(columnOf(item), columnOf(position)) }, alias, term);
}
