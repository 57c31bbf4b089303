import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadCodec } from '../../../src/formats/compression/codecs.ts';
import { openFile } from '../../../src/formats/index.ts';

const repetitive = fc
  .array(fc.tuple(fc.uint8Array({ maxLength: 8 }), fc.nat(300)), { maxLength: 8 })
  .map((runs) => Buffer.concat(runs.flatMap(([bytes, count]) => new Array(count).fill(bytes))));

describe.each(['snappy', 'lz4', 'deflate', 'zlib', 'gzip', 'zstd', 'brotli', 'bzip2'])('%s', async (name) => {
  const codec = await loadCodec(name);
  const sample = Buffer.from('the quick brown fox '.repeat(500));
  const packed = Uint8Array.from(codec.compress(sample));

  test('round-trips', () => {
    fc.assert(
      fc.property(fc.oneof(fc.uint8Array(), repetitive), (bytes) => {
        const restored = codec.decompress(Uint8Array.from(codec.compress(bytes)), bytes.length);
        return Buffer.compare(restored, bytes) === 0;
      }),
      { numRuns: 40 },
    );
  });

  test('refuses output past the stated size', () => {
    expect(() => codec.decompress(packed, sample.length - 1)).toThrow(
      expect.objectContaining({ code: 'CORRUPT_FILE' }),
    );
  });

  test('refuses a block that is cut short', () => {
    const cut = packed.subarray(0, packed.length - 3);
    expect(() => codec.decompress(cut, sample.length)).toThrow(expect.objectContaining({ code: 'CORRUPT_FILE' }));
  });
});

test('a zstd stream that asks for a huge window is refused, in any of its frames', async () => {
  const sound = (await loadCodec('zstd')).compress(Buffer.from('1\n'));
  const greedy = Buffer.from('28b52ffd00a0110000310a', 'hex');
  const file = await openFile(Buffer.concat([sound, greedy]), { format: 'text', schema: 'a int' });
  await expect(file.scan().toArray()).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});
