import { copyShort } from './byte-strings';

/** Moves 48 bytes whatever the length, which spares most values a branch that is hard to predict. */
export function copyMostlyShort(target: usize, source: usize, length: i32): void {
  v128.store(target, v128.load(source));
  v128.store(target, v128.load(source, 16), 16);
  v128.store(target, v128.load(source, 32), 32);
  if (length > 48) inline.always(copyShort(target + 48, source + 48, length - 48));
}
