// The user's own functions, in JavaScript.

import type { StructColumn } from '../../formats/batch/column.ts';
import { parseSchema, parseType } from '../../formats/batch/type-text.ts';
import type { DataType } from '../../formats/batch/types.ts';
import { errorAt, SkepError } from '../../formats/errors.ts';
import type { UserBody } from '../../formats/expression/expression.ts';
import { loadUserBody, requireExport } from '../../formats/expression/user-body.ts';
import type { UserFunction } from '../../formats/expression/user-function.ts';
import { columnFromValues } from '../../formats/rows/from-rows.ts';
import { columnToValues } from '../../formats/rows/to-rows.ts';
import type { ModuleExport } from '../../formats/workers/module-export.ts';
import type { Finisher } from './collections.ts';

const METHODS = ['evaluate', 'aggregate', 'rows'] as const;

/** A function has one of three methods, which says what kind it is. Values are as rows hold them. */
export type FunctionDefinition = {
  /** The types that arguments are converted to, such as `STRING`. Without them, any arguments are passed as they are. */
  readonly parameters?: readonly string[];
  /** A type or, for a table function, columns such as `word STRING, n INT`. */
  readonly returns: string;
  /** What DESCRIBE FUNCTION says. */
  readonly help?: string;
} & (
  | { evaluate(...values: never[]): unknown }
  | { aggregate(...valuesInGroup: never[][]): unknown }
  | { rows(...values: never[]): readonly object[] | Generator<object> }
);

/** A definition, or the export of a module that is one. Only the second can run on other threads. */
export type FunctionSource = FunctionDefinition | ModuleExport;

export interface LoadedFunction extends UserFunction {
  readonly method: (typeof METHODS)[number];
  readonly help: string;
}

export function isInModule(source: FunctionSource): source is ModuleExport {
  return typeof source === 'object' && source !== null && 'module' in source;
}

function load(name: string, source: FunctionSource): LoadedFunction {
  const definition = Object(isInModule(source) ? requireExport(source) : source);
  const [method, ...others] = METHODS.filter((each) => typeof definition[each] === 'function');
  const { parameters, returns, help = `${name}(${parameters?.join(', ') ?? '...'}): gives ${returns}` } = definition;
  if (!method || others.length > 0 || typeof returns !== 'string') {
    throw new SkepError('INVALID_ARGUMENT', `expected an object with 'returns' and one of ${METHODS.join(', ')}`);
  }
  return {
    name,
    method,
    help,
    parameters: parameters?.map(parseType),
    returns:
      method === 'rows' ? { kind: 'array', element: { kind: 'struct', ...parseSchema(returns) } } : parseType(returns),
    body: isInModule(source) ? { ...source, method } : definition[method].bind(definition),
  };
}

const loaded = new WeakMap<FunctionSource, LoadedFunction>();

/** Checks a definition. Its body stays the same object, so that equal calls are known to be equal. */
export function loadFunction(name: string, source: FunctionSource): LoadedFunction {
  try {
    const known = loaded.get(source);
    const result = known?.name === name ? known : load(name, source);
    loaded.set(source, result);
    return result;
  } catch (error) {
    throw errorAt(`function ${name}`, error, 'INVALID_ARGUMENT');
  }
}

/** Calls an aggregate's body once for each group, with an array for each argument. */
export function userAggregate(name: string, body: UserBody, type: DataType): Finisher {
  return ({ offsets, length, items }, arena) => {
    const compute = loadUserBody(body);
    const args = (items as StructColumn).children.map(columnToValues);
    try {
      const resultOf = (_: unknown, group: number): unknown =>
        compute(...args.map((values) => values.slice(offsets[group], offsets[group + 1])));
      return columnFromValues(type, Array.from({ length }, resultOf), arena);
    } catch (error) {
      throw errorAt(`function ${name}`, error, 'INVALID_VALUE');
    }
  };
}
