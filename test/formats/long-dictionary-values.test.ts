import { expect, test } from 'vitest';
import { Batch, batchFromRows, createWriter } from '../../src/formats/index.ts';

test.each(['arrow', 'avro', 'sequencefile', 'rcfile', 'text'])(
  '%s takes a small batch that stands for much text in bounded pieces',
  async (format) => {
    const { schema, columns } = batchFromRows([{ text: 'x'.repeat(100_000) }]);
    const [dictionary, length] = [columns[0], 400];
    const codes = new Int32Array(length);
    const coded = { layout: 'dictionary', type: dictionary.type, length, validity: null, codes, dictionary };
    const sizes = [];
    const write = async (chunks) => void sizes.push(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
    const output = { name: 'sizes', write, close: async () => {}, abort: async () => {} };
    const writer = await createWriter(output, { format, compression: 'none', threads: 1 });
    await writer.write(new Batch(schema, [coded]));
    await writer.close();
    expect(sizes.reduce((sum, size) => sum + size)).toBeGreaterThan(40e6);
    expect(Math.max(...sizes)).toBeLessThan(10e6);
  },
);
