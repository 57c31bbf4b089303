export { parseExpression } from './bind/parse-expression.ts';
export type { Position } from './errors.ts';
export { type ExecuteOptions, Session, type StatementResult } from './session.ts';
export type { SessionOptions } from './session-state.ts';
export { isIncomplete, type ScriptStatement, splitScript } from './syntax/script.ts';
