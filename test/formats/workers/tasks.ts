import { threadId } from 'node:worker_threads';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { Batch } from '../../../src/formats/batch/batch.ts';
import { dictionaryColumn } from '../../../src/formats/batch/column.ts';
import { STRING } from '../../../src/formats/batch/types.ts';
import { loadCodec } from '../../../src/formats/compression/codecs.ts';
import { SkepError } from '../../../src/formats/errors.ts';
import { encodeStrings } from '../../../src/formats/rows/strings.ts';

export const url = import.meta.url;

export const echo = (input) => ({ input, threadId });

export const wait = (promise) => promise;

export function fail() {
  throw new SkepError('CONFLICT', 'as asked');
}

export const exit = () => process.exit(3);

/** Batches of 1 MiB over one dictionary. `progress` counts those made, and becomes -1 when the generator ends. */
export async function* words({ word, count, progress = new Int32Array(1) }) {
  const dictionary = encodeStrings([word], new Arena());
  try {
    for (let i = 0; i < count; i++) {
      const arena = new Arena();
      const column = dictionaryColumn(STRING, arena.int32(1 << 18).fill(0), dictionary);
      progress[0]++;
      yield new Batch({ fields: [{ name: 'word', type: STRING }] }, [column], { arena, firstRow: i });
    }
  } finally {
    progress[0] = -1;
  }
}

/** Through a native library, which a thread's end unloads. */
export async function squeezed({ codec, text }) {
  const { compress, decompress } = await loadCodec(codec);
  return { text: Buffer.from(decompress(compress(Buffer.from(text)), text.length)).toString(), threadId };
}

/** Its output holds the batch's numbers, doubled, so many times. One copy is not in the arena. */
export function doubled({ batch, times }) {
  const arena = new Arena();
  const numbers = batch.columns[0].values.map((value) => 2 * value);
  const copies = Array.from({ length: times }, () => arena.int32(numbers.length));
  for (const copy of copies) copy.set(numbers);
  return { arena, inner: { copies }, kept: numbers };
}
