import { isNested } from '../../batch/types.ts';
import { conjuncts, isVolatile, referencedPaths } from '../../expression/analyze.ts';
import { and } from '../../expression/build.ts';
import { unlessItFails } from '../../expression/dictionary.ts';
import { selectRows } from '../../expression/evaluate.ts';
import type { Expression } from '../../expression/expression.ts';
import type { ReadRequest } from '../../files/format.ts';
import { selectPaths } from '../../files/select-columns.ts';
import type { TypeNode } from '../types.ts';
import { fieldsOf, nodeAt } from './projection.ts';
import type { RowSelector } from './selector.ts';

/** The caller evaluates the filter again, and after converting nested values to the table's types. */
function givesSameAnswer(condition: Expression, root: TypeNode): boolean {
  const nodes = referencedPaths(condition).map((path) => nodeAt(root, path));
  return !isVolatile(condition) && nodes.every((node) => node && !isNested(node.type));
}

/** Leaves the rows that cannot pass a request's filter in scratch memory, where that saves copying other columns. */
export function filterSelector(root: TypeNode, { schema, filter, firstRow }: ReadRequest): RowSelector | undefined {
  // A caller that seeks needs to know each row's position.
  if (!filter || firstRow) return undefined;
  const conditions = conjuncts(filter).filter((condition) => givesSameAnswer(condition, root));
  const fields = selectPaths(fieldsOf(root), conditions.flatMap(referencedPaths), 'schema order');
  if (fields.length === 0 || fields.length >= schema.fields.length) return undefined;
  const condition = and(conditions);
  return {
    schema: { fields },
    select(probe) {
      // An error is the caller's to raise, since a condition left out here may guard against it.
      const keep = unlessItFails(() => selectRows(condition, probe));
      return keep && { keep };
    },
  };
}
