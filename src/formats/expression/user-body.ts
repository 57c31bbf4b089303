import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { Column } from '../batch/column.ts';
import { errorAt, SkepError } from '../errors.ts';
import { columnFromValues } from '../rows/from-rows.ts';
import { columnToValues, type Value } from '../rows/to-rows.ts';
import { broadcast } from './columns.ts';
import type { CallExpression, UserBody } from './expression.ts';
import type { Scope } from './function.ts';

/** Evaluation is synchronous, so a module is required, which rules out a top-level await in it. */
export function loadUserBody(body: UserBody): (...values: Value[]) => unknown {
  if (typeof body === 'function') return body as (...values: Value[]) => unknown;
  let exported: unknown;
  try {
    exported = createRequire(import.meta.url)(fileURLToPath(body.module))[body.name];
  } catch (error) {
    throw errorAt(`cannot load ${body.module}`, error, 'INVALID_ARGUMENT');
  }
  if (typeof exported === 'function') return exported as (...values: Value[]) => unknown;
  throw new SkepError('INVALID_ARGUMENT', `${body.module} exports no function '${body.name}'`);
}

export function runUserBody({ name, args, type }: CallExpression, body: UserBody, scope: Scope): Column {
  const { length, arena } = scope;
  const compute = loadUserBody(body);
  const inputs = args.map((arg) => columnToValues(broadcast(scope.evaluate(arg), length, arena)));
  try {
    const results = Array.from({ length }, (_, row) => compute(...inputs.map((values) => values[row])));
    return columnFromValues(type, results, arena);
  } catch (error) {
    throw errorAt(`function ${name}`, error, 'INVALID_VALUE');
  }
}
