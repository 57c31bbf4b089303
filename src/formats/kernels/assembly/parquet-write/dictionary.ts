// A dictionary of values of 4, 8 or 16 bytes, compared as bits. A slot holds an entry's code plus one, or 0.

@unmanaged
class Dictionary {
  count: u32;
  entries: usize;
  slots: usize;
  /** There is room for an entry for every four slots. */
  slotBits: u32;
  /** Odd. */
  multiplier: u64;
}

function slotOf<T>(value: usize, multiplier: u64, shift: u64): u32 {
  if (sizeof<T>() === 4) return <u32>((<u64>load<u32>(value) * multiplier) >> shift);
  const low = load<u64>(value);
  const word = sizeof<T>() === 16 ? low + rotl<u64>(load<u64>(value, 8) * multiplier, 32) : low;
  return <u32>((word * multiplier) >> shift);
}

function isSame<T>(a: usize, b: usize): bool {
  if (sizeof<T>() === 16) return !v128.any_true(v128.xor(v128.load(a), v128.load(b)));
  return sizeof<T>() === 8 ? load<u64>(a) === load<u64>(b) : load<u32>(a) === load<u32>(b);
}

function addAll<T>(dictionary: Dictionary, values: usize, count: i32, codes: usize): i32 {
  const slots = dictionary.slots;
  const beforeEntries = dictionary.entries - sizeof<T>();
  const multiplier = dictionary.multiplier;
  const shift: u64 = 64 - dictionary.slotBits;
  const lastSlot: u32 = (1 << dictionary.slotBits) - 1;
  for (let i = 0; i < count; i++) {
    const value = values + <usize>i * sizeof<T>();
    let slot = inline.always(slotOf<T>(value, multiplier, shift));
    let held = load<u32>(slots + 4 * slot);
    while (held !== 0 && !inline.always(isSame<T>(beforeEntries + held * sizeof<T>(), value))) {
      slot = (slot + 1) & lastSlot;
      held = load<u32>(slots + 4 * slot);
    }
    if (held === 0) {
      if (dictionary.count > lastSlot >> 2) return i;
      held = ++dictionary.count;
      store<T>(beforeEntries + held * sizeof<T>(), load<T>(value));
      store<u32>(slots + 4 * slot, held);
    }
    store<u32>(codes + 4 * i, held - 1);
  }
  return count;
}

/** Writes the code of each value. Gives how many it took, which is fewer than `count` if the dictionary is full. */
export function addValues(dictionary: Dictionary, values: usize, count: i32, width: u32, codes: usize): i32 {
  if (width === 4) return addAll<u32>(dictionary, values, count, codes);
  return width === 8 ? addAll<u64>(dictionary, values, count, codes) : addAll<v128>(dictionary, values, count, codes);
}

export function startDictionary(dictionary: Dictionary, entries: usize, slots: usize, slotBits: u32, seed: u32): void {
  dictionary.count = 0;
  dictionary.entries = entries;
  dictionary.slots = slots;
  dictionary.slotBits = slotBits;
  // The golden ratio spreads runs of small integers evenly. The seed keeps anyone from preparing values that collide.
  dictionary.multiplier = (0x9e3779b97f4a7c15 ^ <u64>seed) | 1;
}

export function dictionaryLength(dictionary: Dictionary): u32 {
  return dictionary.count;
}
