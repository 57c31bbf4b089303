/** Mulberry32. Every choice in a run comes from one of these. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  /** From 0 up to 1. */
  readonly next = (): number => {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };

  /** Both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  /** Each name is repeated by its weight, and some are left out, so that runs differ in kind. */
  mix<Name extends string>(weights: Readonly<Record<Name, number>>, kept: NoInfer<Name>): Name[] {
    const names = Object.keys(weights) as Name[];
    return names.flatMap((name) => Array(name === kept || this.chance(0.7) ? weights[name] : 0).fill(name));
  }
}
