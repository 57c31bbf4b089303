import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { writeBytes } from '../../support/formats.ts';

test('a buffer that does not shrink is still compressed, since Polars fails on one stored plain', async () => {
  const noise = randomBytes(64);
  const bytes = Buffer.from(await writeBytes([{ noise }], { format: 'arrow', compression: 'zstd' }));
  const lengthAndZstdMagic = Buffer.from('400000000000000028b52ffd', 'hex');
  expect(bytes.includes(lengthAndZstdMagic)).toBe(true);
});
