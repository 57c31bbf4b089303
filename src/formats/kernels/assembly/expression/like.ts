// LIKE over UTF-8. A pattern is 16-bit tokens: a byte to match, or one of these, which kernels/expression.ts names too.
const ONE_CHARACTER = 256;
const ANY_CHARACTERS = 257;
const END = 258;

function nextCharacter(at: usize, end: usize): usize {
  do at++;
  while (at < end && (load<u8>(at) & 0xc0) === 0x80);
  return at;
}

/** The first place from `at` where the one or two literal bytes that start `pattern` occur; `end` or more if none. */
function seek(at: usize, end: usize, pattern: usize): usize {
  const first = i8x16.splat(load<i8>(pattern));
  const second = i8x16.splat(load<i8>(pattern, 2));
  const anySecond = i8x16.splat(load<u16>(pattern, 2) < <u16>ONE_CHARACTER ? 0 : -1);
  for (; at < end; at += 16) {
    const followed = v128.or(i8x16.eq(v128.load(at, 1), second), anySecond);
    const found = i8x16.bitmask(v128.and(i8x16.eq(v128.load(at), first), followed));
    if (found !== 0) return at + ctz(found);
  }
  return end;
}

/** On a mismatch only the latest `%` needs to take more text. */
function matches(at: usize, end: usize, pattern: usize): bool {
  let retryPattern: usize = 0;
  let retryAt = at;
  while (true) {
    const token = <i32>load<u16>(pattern);
    pattern += 2;
    if (token === ANY_CHARACTERS) {
      if (<i32>load<u16>(pattern) === END) return true;
      retryPattern = pattern;
      retryAt = at;
    } else if (at === end) {
      return token === END;
    } else if (token === <i32>load<u8>(at)) {
      at++;
      continue;
    } else if (token === ONE_CHARACTER) {
      at = nextCharacter(at, end);
      continue;
    } else {
      if (retryPattern === 0) return false;
      retryAt = nextCharacter(retryAt, end);
    }
    if (<i32>load<u16>(retryPattern) < ONE_CHARACTER) retryAt = seek(retryAt, end, retryPattern);
    if (retryAt > end) return false;
    at = retryAt;
    pattern = retryPattern;
  }
}

export function matchLike(offsets: usize, data: usize, pattern: usize, out: usize, rows: i32): void {
  for (let row = 0; row < rows; row++, offsets += 4) {
    store<u8>(out + row, matches(data + load<i32>(offsets), data + load<i32>(offsets, 4), pattern));
  }
}
