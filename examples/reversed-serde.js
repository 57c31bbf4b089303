// A toy SerDe: a record is one string, stored backwards.

import { columnFromValues, columnToValues } from 'skep';

const STRING = { kind: 'string' };
const reversed = (text) => [...text].reverse().join('');

export const reversedSerDe = {
  createDecoder: (_options, wanted) => ({
    decode({ data, starts, ends }, arena) {
      const texts = Array.from(starts, (start, row) =>
        reversed(Buffer.from(data.subarray(start, ends[row])).toString()),
      );
      return { numRows: texts.length, columns: wanted.map(() => columnFromValues(STRING, texts, arena)) };
    },
  }),
  createEncoder: () => ({
    encode: (batch, arena) => columnFromValues(STRING, columnToValues(batch.columns[0]).map(reversed), arena),
  }),
};
