import type { Schema } from '../../formats/batch/types.ts';
import { errorAt } from '../../formats/errors.ts';
import type { Expression } from '../../formats/expression/expression.ts';
import { locateError } from '../errors.ts';
import { parseTerm } from '../syntax/parse.ts';
import { Context } from './context.ts';
import { Scope, visibleFields } from './scope.ts';
import { TermBinder } from './terms.ts';

/** Reads HiveQL text, such as `price * 2 > limit`, as an expression over the columns of `schema`. */
export async function parseExpression(text: string, schema: Schema): Promise<Expression> {
  try {
    return new TermBinder(new Context(), new Scope(visibleFields(schema.fields))).bind(parseTerm(text));
  } catch (error) {
    throw errorAt(JSON.stringify(text.slice(0, 60)), locateError(error, text));
  }
}
