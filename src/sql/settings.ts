import { SkepError } from '../formats/errors.ts';

const REFERENCE = /\$\{([^}$\s]+)\}/g;
const MOST_SUBSTITUTION_ROUNDS = 40;
const MOST_ADDED_CHARACTERS = 1 << 24;
const NAMESPACED = /^(?:(hivevar|hiveconf|env|system):)?(.*)$/s;

/** The settings that have an effect, and their defaults. Any other is only remembered. */
const DEFAULTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'fs.defaultFS': 'file:///',
    'hive.cli.print.header': 'false',
    'hive.default.fileformat': 'TextFile',
    'hive.exec.dynamic.partition': 'true',
    'hive.exec.dynamic.partition.mode': 'nonstrict',
    'hive.resultset.use.unique.column.names': 'true',
    'hive.variable.substitute': 'true',
  }),
);

type Values = Readonly<Record<string, string>>;

/** A session's settings and variables. A name may begin with `hivevar:`, `hiveconf:`, `env:` or `system:`. */
export class Settings {
  readonly #initial: Values;
  /** Settings under their bare names, and the others with their prefix. */
  readonly #values = new Map<string, string>();

  constructor(settings: Values = {}, variables: Values = {}) {
    this.#initial = settings;
    for (const [name, value] of Object.entries(variables)) this.set(`hivevar:${name}`, value);
    this.reset();
  }

  get(name: string): string | undefined {
    const [, namespace, bare] = NAMESPACED.exec(name) as RegExpExecArray;
    if (namespace === 'env') return Object.hasOwn(process.env, bare) ? process.env[bare] : undefined;
    if (namespace === undefined) return this.#values.get(`hivevar:${bare}`) ?? this.get(`hiveconf:${bare}`);
    return namespace === 'hiveconf' ? (this.#values.get(bare) ?? DEFAULTS.get(bare)) : this.#values.get(name);
  }

  isOn(name: string): boolean {
    return this.get(`hiveconf:${name}`)?.toLowerCase() === 'true';
  }

  set(name: string, value: string): void {
    if (name.startsWith('env:')) throw new SkepError('INVALID_ARGUMENT', 'an environment variable cannot be set');
    this.#values.set(name.replace(/^hiveconf:/, ''), value);
  }

  /** Puts one setting, or all, back as the session began. Variables stay. */
  reset(only?: string): void {
    for (const name of only ? [only] : [...this.#values.keys()])
      if (only || !name.startsWith('hivevar:')) this.#values.delete(name);
    for (const [name, value] of Object.entries(this.#initial)) if (!only || name === only) this.set(name, value);
  }

  /** A `name=value` line for each that was set. `verbose` adds the defaults, and marks what has no effect. */
  list(verbose: boolean): string[] {
    const names = new Set([...this.#values.keys(), ...(verbose ? DEFAULTS.keys() : [])]);
    const remark = (name: string): string =>
      verbose && !DEFAULTS.has(name) && !name.includes(':') ? ' (no effect)' : '';
    return [...names].sort().map((name) => `${name}=${this.#values.get(name) ?? DEFAULTS.get(name)}${remark(name)}`);
  }

  /** Replaces each `${name}`. As in Hive, one that has no value stays as it is. */
  substitute(text: string): string {
    if (!this.isOn('hive.variable.substitute')) return text;
    let addedCharacters = 0;
    const replacement = (reference: string, name: string): string => {
      const value = this.get(name);
      addedCharacters += value?.length ?? 0;
      return addedCharacters > MOST_ADDED_CHARACTERS ? '' : (value ?? reference);
    };
    for (let round = 0, current = text; round < MOST_SUBSTITUTION_ROUNDS; round++) {
      const next = current.replace(REFERENCE, replacement);
      if (addedCharacters > MOST_ADDED_CHARACTERS) break;
      if (next === current) return next;
      current = next;
    }
    throw new SkepError('LIMIT_EXCEEDED', 'the variables in this statement keep expanding');
  }
}
