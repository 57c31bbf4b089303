import type { Statement } from '../syntax/statement-tree.ts';
import { QUERIES } from './query.ts';
import type { Handlers, Outcome, Run } from './run.ts';

type Handler = (run: Run, statement: Statement) => Promise<Outcome | undefined>;

type WriteKind = 'insert' | 'update' | 'delete' | 'merge';

// Start-up time counts, so a command that only queries loads neither group, and one that only writes loads the first.
const writeHandlers = async (): Promise<Handlers<WriteKind>> => {
  const [insert, change] = await Promise.all([import('./insert.ts'), import('./change.ts')]);
  return { ...insert.INSERTS, ...change.CHANGES };
};

const otherHandlers = async (): Promise<Handlers<Exclude<Statement['kind'], keyof typeof QUERIES | WriteKind>>> => {
  const [load, databases, create, alter, transactions, show, describe, functions, analyze, exports, streams, explain] =
    await Promise.all([
      import('./load.ts'),
      import('./databases.ts'),
      import('./create.ts'),
      import('./alter.ts'),
      import('./transactions.ts'),
      import('./show.ts'),
      import('./describe.ts'),
      import('./functions.ts'),
      import('./analyze.ts'),
      import('./export.ts'),
      import('./streams.ts'),
      import('./explain.ts'),
    ]);
  return {
    ...load.LOADS,
    ...databases.DATABASES,
    ...create.CREATIONS,
    ...alter.ALTERATIONS,
    ...transactions.TRANSACTIONS,
    ...show.SHOWS,
    ...describe.DESCRIPTIONS,
    ...functions.FUNCTIONS,
    ...analyze.ANALYSES,
    ...exports.EXPORTS,
    ...streams.STREAMS,
    ...explain.EXPLANATIONS,
  };
};

let writes: ReturnType<typeof writeHandlers> | undefined;
let others: ReturnType<typeof otherHandlers> | undefined;

async function handlersFor(kind: Statement['kind']): Promise<Record<string, unknown>> {
  if (kind in QUERIES) return QUERIES;
  writes ??= writeHandlers();
  if (kind in (await writes)) return writes;
  others ??= otherHandlers();
  return others;
}

export async function runStatement(run: Run, statement: Statement): Promise<Outcome> {
  const handlers = await handlersFor(statement.kind);
  return (await (handlers[statement.kind] as Handler)(run, statement)) ?? {};
}
