import type { DataType } from '../../formats/batch/types.ts';
import { referencedPaths } from '../../formats/expression/analyze.ts';
import type { Path } from '../../formats/files/select-columns.ts';
import { columnOf, expressionsOf, inputsOf, mapInputs, operatorsOf, type Plan, type PlanOf } from './plan.ts';

/** For each column, the paths inside it that are read. An empty path stands for all of it. */
type Reads = ReadonlyMap<string, readonly Path[]>;

/** What one operator needs of its inputs, given what is needed of it. */
function readsBelow(plan: Plan, needed: Reads): Reads {
  const reads = new Map<string, Path[]>();
  const add = ([name, ...path]: Path): void => void reads.set(name, [...(reads.get(name) ?? []), path]);
  if (plan.kind === 'project') {
    for (const { name, value } of plan.outputs) {
      const paths =
        value.kind === 'column' ? needed.get(name)?.map((path) => [value.name, ...path]) : referencedPaths(value);
      paths?.forEach(add);
    }
    return reads;
  }
  const paired = plan.kind === 'union' ? inputsOf(plan).flatMap(({ fields }) => fields.map(columnOf)) : [];
  for (const [name, paths] of needed) reads.set(name, [...paths]);
  [...expressionsOf(plan), ...paired].flatMap(referencedPaths).forEach(add);
  return reads;
}

const isStruct = ({ type }: { type: DataType }): boolean => type.kind === 'struct';

function withPaths(scan: PlanOf<'scan'>, needed: Reads): Plan {
  const paths = scan.fields.flatMap(({ name }) => (needed.get(name) ?? [[]]).map((path) => [name, ...path]));
  // A scan takes a path as names with dots between them, so a name with a dot of its own would be misread.
  const isAmbiguous = [...paths.flat(), ...scan.table.schema.fields.map(({ name }) => name)].some((name) =>
    name.includes('.'),
  );
  if (isAmbiguous || paths.every((path) => path.length === 1)) return scan;
  return { ...scan, paths: [...new Set(paths.map((path) => path.join('.')))] };
}

/** Lets each scan read only those fields of its structs that the query uses. */
export function pruneFields(root: Plan): Plan {
  if (!operatorsOf(root).some(({ kind, fields }) => kind === 'scan' && fields.some(isStruct))) return root;
  const prune = (plan: Plan, needed: Reads): Plan => {
    if (plan.kind === 'scan') return withPaths(plan, needed);
    const reads = readsBelow(plan, needed);
    return mapInputs(plan, (input) => prune(input, reads));
  };
  return prune(root, new Map(root.fields.map(({ name }) => [name, [[]]])));
}
