// What Tab offers in the shell.

import { KEYWORDS, type Session } from '../sql/index.ts';

const WORD_AT_END = /[\w.]*$/;
const BEFORE_TABLE = /\b(from|join|into|table|update|describe|desc)\s+$/i;

/** A listing that fails, as for an unknown database, offers nothing. */
async function listed(session: Session, statement: string): Promise<string[]> {
  const names: string[] = [];
  try {
    for await (const batch of (await session.execute(statement)).batches)
      for (const row of batch.toRows()) names.push(Object.values(row)[0] as string);
  } catch {}
  return names;
}

async function candidates(session: Session, before: string, word: string): Promise<string[]> {
  const database = /^(\w+)\./.exec(word)?.[1];
  if (database) return (await listed(session, `SHOW TABLES IN \`${database}\``)).map((name) => `${database}.${name}`);
  if (/\buse\s+$/i.test(before)) return listed(session, 'SHOW DATABASES');
  const tables = await listed(session, 'SHOW TABLES');
  if (BEFORE_TABLE.test(before) && tables.some((name) => name.startsWith(word))) return tables;
  return [...KEYWORDS.map((keyword) => keyword.toLowerCase()), ...tables, ...(await listed(session, 'SHOW FUNCTIONS'))];
}

/** The ways to finish the word that a line ends with, and that word. A word begun in capitals goes on in them. */
export async function complete(session: Session, line: string): Promise<[string[], string]> {
  const word = WORD_AT_END.exec(line)?.[0] ?? '';
  const start = word.toLowerCase();
  const names = await candidates(session, line.slice(0, line.length - word.length), start);
  const isCapitals = word !== start && word === word.toUpperCase();
  const endings = names.filter((name) => name.startsWith(start)).map((name) => name.slice(word.length));
  return [[...new Set(endings)].sort().map((ending) => word + (isCapitals ? ending.toUpperCase() : ending)), word];
}
