#!/usr/bin/env node
import { SkepError } from '../formats/errors.ts';
import { program } from './program.ts';
import { printError } from './terminal.ts';

// Whoever read the pipe has all that they want, as with `skep cat big.orc | head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') printError(error);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof SkepError && (error.cause as NodeJS.ErrnoException)?.code === 'EPIPE') process.exit(0);
  printError(error);
}
