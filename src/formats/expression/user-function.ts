import { formatType } from '../batch/type-text.ts';
import type { DataType } from '../batch/types.ts';
import { resolveCall, wrongArguments } from './build.ts';
import type { CallExpression, Expression, UserBody } from './expression.ts';
import { takes, takesAny } from './function.ts';
import { loadUserBody } from './user-body.ts';

/** A scalar function in JavaScript. Its body gets and gives values as rows hold them, `null` included. */
export interface UserFunction {
  readonly name: string;
  /** The types that arguments are converted to. Without them, any arguments are passed as they are. */
  readonly parameters?: readonly DataType[];
  readonly returns: DataType;
  readonly body: UserBody;
}

/** A call that carries its function with it, so that no thread needs a registry. It runs once for each row. */
export function callUserFunction(definition: UserFunction, args: readonly Expression[]): CallExpression {
  const { name, parameters, returns, body } = definition;
  loadUserBody(body);
  const signature = parameters ? takes(parameters, returns) : takesAny(args.length, () => returns);
  // The brackets keep the name from being taken for an operator's.
  const resolved = resolveCall(`${name}()`, { signature }, args);
  if (!resolved) throw wrongArguments(name, args, `${name}(${parameters?.map(formatType).join(', ')})`);
  return { ...resolved, userBody: body };
}
