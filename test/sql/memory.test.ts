import { afterEach, expect, test, vi } from 'vitest';
import { printed, withSession } from './run-script.ts';

const MiB = 1 << 20;
const DIGITS = `(VALUES ${Array.from({ length: 60 }, (_, n) => `(${n})`)})`;
const MANY_ROWS = `WITH t AS (SELECT a.col1 * 3600 + b.col1 * 60 + c.col1 AS n FROM ${DIGITS} a, ${DIGITS} b, ${DIGITS} c)`;

afterEach(() => vi.restoreAllMocks());

test.each([
  ['the groups of this aggregation', 'SELECT n FROM t GROUP BY n'],
  ['the rows to sort', 'SELECT n FROM t ORDER BY n'],
  ['the rows of this window', 'SELECT rank() OVER (ORDER BY n) FROM t'],
  ['the smaller side of this join', 'SELECT l.n FROM t l JOIN t r ON l.n = r.n'],
])('a query fails, and the session goes on, before %s fill the memory', (what, query) =>
  withSession({}, async (session) => {
    let usedBytes = 0;
    vi.spyOn(process, 'constrainedMemory').mockReturnValue(512 * MiB);
    vi.spyOn(process.memoryUsage, 'rss').mockImplementation(() => {
      usedBytes += 50 * MiB;
      return usedBytes;
    });
    await expect(printed(session, `${MANY_ROWS} ${query}`)).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringContaining(`${what} would not fit in 512 MiB`),
    });
    expect(await printed(session, 'SELECT 1 ORDER BY 1')).toBe('1\n');
  }),
);
