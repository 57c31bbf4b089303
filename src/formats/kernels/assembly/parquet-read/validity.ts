// Where the highest definition level is 1, the levels are the validity bitmap, and need not become bytes first.

import { advance, Hybrid, nextRun } from './hybrid';

/** With the 7 bits that may come before them in their byte, this many fit one word. */
const STEP_BITS = 56;

function lowBits(word: u64, count: i32): u64 {
  return word & (((<u64>1) << count) - 1);
}

/** Gives the bits of the last, unfinished byte, which the next call takes as `pending`. */
function putBits(bitmap: usize, at: i32, pending: u64, bits: u64, count: i32): u64 {
  const word = pending | (bits << (at & 7));
  store<u64>(bitmap + (at >> 3), word);
  return word >> (((at & 7) + count) & ~7);
}

/** Writes `count` levels as bits, from bit `first` on. Gives how many are set, or -1 for damage. */
export function readValidity(state: Hybrid, count: i32, bitmap: usize, first: i32): i32 {
  const end = first + count;
  let pending = lowBits(load<u8>(bitmap + (first >> 3)), first & 7);
  let ones: u64 = 0;
  for (let at = first; at < end; ) {
    if (state.left === 0) {
      // Scattered nulls make short runs of both kinds. These take one path, with no branch on the kind.
      let source = state.at;
      for (const last = state.end; source + 8 < last; ) {
        const header = <i32>load<u8>(source);
        const isPacked = header & 1;
        const length = (header >> 1) << (3 * isPacked);
        const word = load<u64>(source, 1);
        if (length > STEP_BITS || length > end - at || select<u64>(0, word & 0xfe, isPacked) !== 0) break;
        const bits = inline.always(lowBits(select<u64>(word, -(word & 1), isPacked), length));
        pending = inline.always(putBits(bitmap, at, pending, bits, length));
        ones += popcnt(bits);
        at += length;
        source += 1 + select<i32>(header >> 1, 1, isPacked);
      }
      state.at = source;
      if (at === end) break;
    }
    if (!nextRun(state) || (!state.isPacked && state.repeated > 1)) return -1;
    const length = min(end - at, state.left);
    for (let done = 0; done < length; done += STEP_BITS) {
      const step = min(length - done, STEP_BITS);
      const word = state.isPacked ? load<u64>(state.at + (done >> 3)) >> state.bit : -(<u64>state.repeated);
      const bits = inline.always(lowBits(word, step));
      pending = inline.always(putBits(bitmap, at + done, pending, bits, step));
      ones += popcnt(bits);
    }
    if (state.isPacked) advance(state, length);
    else state.left -= length;
    at += length;
  }
  return <i32>ones;
}
