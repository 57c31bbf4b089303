/** From `count + 1` offsets to `count` lengths, 32 bits each. It may write three more. */
export function offsetsToLengths(offsets: usize, count: i32, target: usize): void {
  for (let at: usize = 0; at < (<usize>count) << 2; at += 16) {
    v128.store(target + at, i32x4.sub(v128.load(offsets + at, 4), v128.load(offsets + at)));
  }
}
