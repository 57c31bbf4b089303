import type { Family, ScalarFunction } from './function.ts';
import { arithmetic } from './functions/arithmetic.ts';
import { comparison } from './functions/comparison.ts';
import { conditional } from './functions/conditional.ts';
import { like } from './functions/like.ts';
import { logic } from './functions/logic.ts';
import { intervals } from './functions/time-arithmetic.ts';

const FAMILIES: readonly Family[] = [arithmetic, comparison, conditional, intervals, like, logic];

export interface TableEntry {
  /** The name that calls use, whichever synonym they were built with. */
  readonly name: string;
  readonly definition: ScalarFunction;
}

const entries = new Map<string, TableEntry>();
for (const [key, definition] of FAMILIES.flatMap(Object.entries<ScalarFunction>)) {
  const names = key.split(' ');
  for (const name of names) entries.set(name, { name: names[0], definition });
}

export function findFunction(name: string): TableEntry | undefined {
  return entries.get(name.toLowerCase());
}

/** Every built-in scalar function and operator, sorted. */
export function functionNames(): string[] {
  return [...entries.keys()].sort();
}

/** One line on how to call a built-in function and what it gives. */
export function functionHelp(name: string): string | undefined {
  return findFunction(name)?.definition.help;
}
