import { setTimeout as delay } from 'node:timers/promises';

/** Time and timers. A simulation brings its own. */
export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Resolves after `ms`, or as soon as `signal` is aborted. A `background` wait does not keep the process alive. */
  sleep(ms: number, options?: { readonly background?: boolean; readonly signal?: AbortSignal }): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, { background, signal } = {}) => delay(ms, undefined, { ref: !background, signal }).catch(() => {}),
};
