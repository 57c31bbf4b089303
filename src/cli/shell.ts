// The interactive prompt.

import { type CompleterResult, createInterface } from 'node:readline';
import { isIncomplete, type Session } from '../sql/index.ts';
import { complete } from './completion.ts';
import { HISTORY_LINES, readHistory, remember } from './history.ts';
import { runScript, type ScriptOptions } from './script.ts';
import { printError, say } from './terminal.ts';

const QUIT = /^\s*(quit|exit)\s*;?\s*$/i;

/** Ctrl-C cancels the statement that is running or being typed, and Ctrl-D leaves. */
export async function runShell(session: Session, options: Omit<ScriptOptions, 'signal'>): Promise<void> {
  const lines = createInterface({
    input: process.stdin,
    output: process.stderr,
    history: await readHistory(),
    historySize: HISTORY_LINES,
    completer: (line: string, done: (error: null, result: CompleterResult) => void) =>
      complete(session, line).then((result) => done(null, result)),
  });
  let pending = '';
  let running: AbortController | undefined;
  let isClosed = false;
  const prompt = (): void => {
    const name = session.database === 'default' ? 'skep' : `skep (${session.database})`;
    lines.setPrompt(`${pending ? ' '.repeat(name.length) : name}> `);
    // The cursor stays where typing ahead has put it.
    if (!isClosed) lines.prompt(true);
  };
  lines.on('close', () => {
    isClosed = true;
  });
  lines.on('SIGINT', () => {
    if (running) return running.abort();
    pending = '';
    lines.write(null, { ctrl: true, name: 'e' });
    lines.write(null, { ctrl: true, name: 'u' });
    prompt();
  });

  say('End each statement with a semicolon. Ctrl-D leaves.');
  prompt();
  for await (const line of lines) {
    await remember(line);
    if (!pending && QUIT.test(line)) break;
    pending += `${line}\n`;
    if (pending.startsWith('!') || !isIncomplete(pending)) {
      running = new AbortController();
      await runScript(session, pending, { ...options, signal: running.signal }).catch(printError);
      running = undefined;
      pending = '';
    }
    prompt();
  }
  lines.close();
  process.exitCode = 0;
}
