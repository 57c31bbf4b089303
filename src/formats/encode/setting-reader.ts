import { SkepError } from '../errors.ts';
import type { FormatOptions } from '../files/format.ts';

const BOOLEANS = new Map([
  ['true', true],
  ['false', false],
]);

export interface NumberRule {
  readonly property?: string;
  readonly least: number;
  readonly most: number;
  readonly isFraction?: boolean;
}

/**
 * Reads a writer's setting from its option or else its table property, and gives undefined if neither is set. Both go
 * through their text, and so get the same checks.
 */
export class SettingReader<Options extends FormatOptions> {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  choice<T>(option: keyof Options, property: string, choices: ReadonlyMap<string, T>): T | undefined {
    return this.#read(option, property, `one of ${[...choices.keys()].join(', ')}`, (text) => choices.get(text));
  }

  boolean(option: keyof Options | undefined, property: string): boolean | undefined {
    return this.#read(option, property, 'true or false', (text) => BOOLEANS.get(text));
  }

  number(option: keyof Options, { property, least, most, isFraction }: NumberRule): number | undefined {
    return this.#read(option, property, `a ${isFraction ? '' : 'whole '}number from ${least} to ${most}`, (text) => {
      const value = text === '' ? Number.NaN : Number(text);
      return value >= least && value <= most && (isFraction || Number.isInteger(value)) ? value : undefined;
    });
  }

  /** A list, or text with commas between the names. */
  names(option: keyof Options, property: string): string[] {
    const given = this.#given(option, property) ?? [];
    return (Array.isArray(given) ? given : String(given).split(',')).map((name) => String(name).trim()).filter(Boolean);
  }

  /** `rule` is undefined for a codec that has no levels. */
  compressionLevel(option: keyof Options, codec: string, rule: NumberRule | undefined): number | undefined {
    if (rule) return this.number(option, rule);
    if (this.#options[option] === undefined) return undefined;
    throw new SkepError('INVALID_ARGUMENT', `${String(option)} does not go with the compression '${codec}'`);
  }

  /** Which of the two is in effect, for messages. */
  sourceOf(option: keyof Options | undefined, property: string | undefined): string {
    return String(this.#given(option, undefined) === undefined ? property : option);
  }

  #given(option: keyof Options | undefined, property: string | undefined): unknown {
    return (option && this.#options[option]) ?? (property && this.#options.properties?.[property]);
  }

  #read<T>(
    option: keyof Options | undefined,
    property: string | undefined,
    expected: string,
    parse: (text: string) => T | undefined,
  ): T | undefined {
    const given = this.#given(option, property);
    if (given === undefined) return undefined;
    const value = parse(String(given).trim().toLowerCase());
    if (value !== undefined) return value;
    throw new SkepError('INVALID_ARGUMENT', `${this.sourceOf(option, property)} must be ${expected}, not '${given}'`);
  }
}
