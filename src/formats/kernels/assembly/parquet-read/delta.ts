// DELTA_BINARY_PACKED.

import { unpack, unpackWide } from './unpack';

const PIECE_VALUES = 512;
const piece = memory.data(8 * PIECE_VALUES + 64, 16);

/** Past `end` after any failure. */
let at: usize = 0;
let end: usize = 0;

function readVarint(): u64 {
  let value: u64 = 0;
  for (let shift: u64 = 0; shift < 70 && at < end; shift += 7) {
    const byte: u64 = load<u8>(at++);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  at = end + 1;
  return 0;
}

function readZigzag(): u64 {
  const zigzag = readVarint();
  return (zigzag >> 1) ^ (0 - (zigzag & 1));
}

/** How many values the header declares, or -1 for damage. */
export function deltaCount(source: usize, sourceEnd: usize): i32 {
  at = source;
  end = sourceEnd;
  readVarint();
  readVarint();
  const count = readVarint();
  return at > end || count > <u64>i32.MAX_VALUE ? -1 : <i32>count;
}

/** Continues the running sum that ends just before `target` with a piece of deltas. */
function sumPiece<T, Delta>(count: i32, leastDelta: T, target: usize): void {
  let value = load<T>(target - sizeof<T>());
  const last = target + <usize>count * sizeof<T>();
  for (let from = piece, to = target; to < last; from += 4 * sizeof<Delta>(), to += 4 * sizeof<T>()) {
    const first = value + (<T>load<Delta>(from) + leastDelta);
    const second = first + (<T>load<Delta>(from, sizeof<Delta>()) + leastDelta);
    const third = second + (<T>load<Delta>(from, 2 * sizeof<Delta>()) + leastDelta);
    value = third + (<T>load<Delta>(from, 3 * sizeof<Delta>()) + leastDelta);
    store<T>(to, first);
    store<T>(to, second, sizeof<T>());
    store<T>(to, third, 2 * sizeof<T>());
    store<T>(to, value, 3 * sizeof<T>());
  }
}

function readMiniblock<T>(width: u32, count: i32, leastDelta: T, target: usize): void {
  for (let done = 0; done < count; done += PIECE_VALUES) {
    const taken = min(count - done, PIECE_VALUES);
    const from = at + <usize>(done >> 3) * width;
    const to = target + <usize>done * sizeof<T>();
    if (width <= 32) {
      unpack(from, 0, width, taken, piece);
      sumPiece<T, u32>(taken, leastDelta, to);
    } else {
      unpackWide<u64>(from, 0, width, taken, piece);
      sumPiece<T, u64>(taken, leastDelta, to);
    }
  }
}

function readAll<T>(target: usize): bool {
  const blockValues = readVarint();
  const miniblocks = readVarint();
  const count = <i32>readVarint();
  store<T>(target, <T>readZigzag());
  if (miniblocks === 0 || blockValues > <u64>i32.MAX_VALUE) return false;
  const miniblockValues = <i32>(blockValues / miniblocks);
  if (miniblockValues === 0 || (miniblockValues & 7) !== 0) return false;

  for (let done = 1; done < count; ) {
    const leastDelta = <T>readZigzag();
    const widths = at;
    if (<u64>at + miniblocks > <u64>end) return false;
    at += <usize>miniblocks;
    for (let miniblock: u32 = 0; miniblock < <u32>miniblocks && done < count; miniblock++) {
      const width: u32 = load<u8>(widths + miniblock);
      const taken = min(count - done, miniblockValues);
      const bytesLeft = <u64>(end - at);
      if (width > 64 || <u64>taken * width > 8 * bytesLeft) return false;
      readMiniblock<T>(width, taken, leastDelta, target + <usize>done * sizeof<T>());
      at += <usize>min(<u64>(miniblockValues >> 3) * width, bytesLeft);
      done += taken;
    }
  }
  return at <= end;
}

/** Reads all `deltaCount` values, of 4 or 8 bytes each. Gives the address after them, or 0 for damage. */
export function readDeltas(source: usize, sourceEnd: usize, width: u32, target: usize): usize {
  at = source;
  end = sourceEnd;
  return (width === 4 ? readAll<u32>(target) : readAll<u64>(target)) ? at : 0;
}
