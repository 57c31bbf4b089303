import { RE2JS } from 're2js';

/** Tests whole names. `wildcards` gives the regular expression for each special character. */
function matcher(pattern: string, wildcards: Readonly<Record<string, string>>): (name: string) => boolean {
  const compiled = RE2JS.compile(
    Array.from(pattern, (character) => wildcards[character] ?? RE2JS.quote(character)).join(''),
  );
  return (name) => compiled.matches(name);
}

/** The names that a SHOW lists. It takes Hive 3's `*`, `.` and `|`, and Hive 4's `%` and `_`. */
export function matching(names: readonly string[], pattern: string | undefined): readonly string[] {
  if (pattern === undefined) return names;
  return names.filter(
    matcher(pattern.toLowerCase().replaceAll('.*', '*'), { '*': '.*', '%': '.*', _: '.', '.': '.', '|': '|' }),
  );
}

const GLOB_WILDCARDS = { '*': '.*', '?': '.', '[': '[', ']': ']', '-': '-', '^': '^', '{': '(?:', '}': ')' };

/** Tests file names against one part of a path. Undefined if that has no wildcard. */
export function globMatcher(part: string): ((name: string) => boolean) | undefined {
  if (!/[*?]|\[.+\]|\{.+\}/.test(part)) return undefined;
  return matcher(part, part.includes('{') ? { ...GLOB_WILDCARDS, ',': '|' } : GLOB_WILDCARDS);
}
