import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadCodec } from '../../../src/formats/compression/codecs.ts';
import { tempFolder } from '../../support/folders.ts';
import { hasPython, python } from '../../support/peers.ts';

const CHECK = `import sys, bz2, pyarrow
name, plain, packed = sys.argv[1], open(sys.argv[2], 'rb').read(), open(sys.argv[3], 'rb').read()
print((bz2.decompress(packed) if name == 'bz2' else pyarrow.decompress(packed, len(plain), name, asbytes=True)) == plain)`;

describe.skipIf(!hasPython)('other programs decompress', () => {
  const text = Array.from({ length: 40_000 }, (_, i) => `${(i * i) % 9973},${'x'.repeat(i % 7)}\n`).join('');
  const sample = Buffer.concat([Buffer.from(text), Buffer.alloc(70_000, 'ab'), Buffer.alloc(3000)]);

  test.each(Object.entries({ bzip2: 'bz2', lz4: 'lz4_raw', zstd: 'zstd' }))('%s', async (name, theirName) => {
    const [plain, packed] = ['plain', 'packed'].map((file) => join(tempFolder(), file));
    writeFileSync(plain, sample);
    writeFileSync(packed, (await loadCodec(name)).compress(sample));
    expect(await python(CHECK, theirName, plain, packed)).toBe('True\n');
  });
});
