// LZO1X. Each instruction copies earlier output and then up to three literals, or starts a longer run of literals.

const DAMAGED = -1;
const TOO_LONG = -2;
const END_DISTANCE: usize = 16384;
/** What short instructions mean depends on the number of literals before them. This stands for four or more. */
const MANY_LITERALS: u64 = 4;

let input: usize = 0;
let inputEnd: usize = 0;

/** Past the end it reads the slack, and the caller finds `input` beyond `inputEnd`. */
function nextByte(): usize {
  return <usize>load<u8>(input++);
}

/** A length field of zero is followed by a zero byte for each further 255. */
function extendedLength(instruction: usize, mask: usize): u64 {
  if (instruction & mask) return <u64>(instruction & mask);
  let length = <u64>mask;
  for (; input < inputEnd && load<u8>(input) === 0; input++) length += 255;
  return length + <u64>nextByte();
}

/** May write 15 bytes too many. A source that overlaps the target repeats itself. */
function copyForward(to: usize, from: usize, length: usize): void {
  if (to - from >= 16) for (let at: usize = 0; at < length; at += 16) v128.store(to + at, v128.load(from + at));
  else for (let at: usize = 0; at < length; at++) store<u8>(to + at, load<u8>(from + at));
}

/** Decodes up to an end marker, and gives the length or an error. */
function decodeStream(start: usize, outEnd: usize): i32 {
  let out = start;
  let literals: u64 = load<u8>(input) > 17 ? <u64>(nextByte() - 17) : 0;
  while (<u64>input + literals < <u64>inputEnd) {
    if (literals > <u64>(outEnd - out)) return TOO_LONG;
    copyForward(out, input, <usize>literals);
    input += <usize>literals;
    out += <usize>literals;

    const instruction = nextByte();
    if (instruction < 16 && literals === 0) {
      literals = 3 + extendedLength(instruction, 15);
      continue;
    }
    let length: u64;
    let distance: usize;
    let trailer = instruction;
    if (instruction >= 64) {
      length = <u64>(instruction >>> 5) + 1;
      distance = (nextByte() << 3) + ((instruction >>> 2) & 7) + 1;
    } else if (instruction < 16) {
      length = literals >= MANY_LITERALS ? 3 : 2;
      distance = (nextByte() << 2) + (instruction >>> 2) + (literals >= MANY_LITERALS ? 2049 : 1);
    } else {
      length = 2 + extendedLength(instruction, instruction >= 32 ? 31 : 7);
      trailer = nextByte() | (nextByte() << 8);
      distance = (trailer >>> 2) + (instruction >= 32 ? 1 : END_DISTANCE + ((instruction & 8) << 11));
      if (instruction < 32 && distance === END_DISTANCE) return input <= inputEnd ? <i32>(out - start) : DAMAGED;
    }
    if (distance > out - start) return DAMAGED;
    if (length > <u64>(outEnd - out)) return TOO_LONG;
    copyForward(out, out - distance, <usize>length);
    out += <usize>length;
    literals = <u64>(trailer & 3);
  }
  return DAMAGED;
}

/** Gives the length of the output, or DAMAGED, or TOO_LONG. Streams may be joined end to end. */
export function decompressLzo(from: usize, byteLength: i32, out: usize, capacity: i32): i32 {
  input = from;
  inputEnd = from + byteLength;
  let total = 0;
  while (input < inputEnd) {
    const length = decodeStream(out + total, out + capacity);
    if (length < 0) return length;
    total += length;
  }
  return total;
}
