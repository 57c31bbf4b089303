// Every stream decoder takes the bytes `from` up to `end`, decodes as much as lies whole within them, and gives the
// number of values or DAMAGED. It may look into the slack after `end`, but nothing there affects its result.

export const DAMAGED = -1;

let stopAddress: usize = 0;

/** The first byte that the latest decoder did not use. */
export function stoppedAt(): usize {
  return stopAddress;
}

export function stop(at: usize, count: i32): i32 {
  stopAddress = at;
  return count;
}

/** Leaves `stoppedAt` after the varint, which has at most ten bytes. */
export function readVarint(at: usize): u64 {
  let value: u64 = 0;
  let byte: u64 = 0x80;
  for (let shift: u64 = 0; byte >= 0x80 && shift < 70; shift += 7) {
    byte = <u64>load<u8>(at++);
    value |= (byte & 0x7f) << shift;
  }
  stopAddress = at;
  return value;
}

/** Undoes zigzag coding if `signed` is 1, and changes nothing if it is 0. */
export function unzigzag(value: u64, signed: i32): i64 {
  return <i64>((value >>> <u64>signed) ^ (0 - (value & <u64>signed)));
}
