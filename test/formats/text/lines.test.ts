import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSchema } from '../../../src/formats/batch/type-text.ts';
import { createWriter } from '../../../src/formats/files/create-writer.ts';
import { PART_BYTES } from '../../../src/formats/files/format.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { LIMITS } from '../../../src/formats/limits.ts';
import { inputFromBytes } from '../../../src/formats/storage/bytes.ts';
import { textFormat } from '../../../src/formats/text/format.ts';
import { tempFolder } from '../../support/folders.ts';
import { failure, read, readInParts, scanText, write } from './files.ts';

const schema = 'a STRING, b STRING';
const numbered = (count) => Array.from({ length: count }, (_, n) => ({ n, s: `row ${n}` }));
const NUMBERED = { schema: 'n INT, s STRING', delimiter: ',' };

const readParts = (text, partBytes, options) =>
  readInParts(textFormat, inputFromBytes(Buffer.from(text)), partBytes, {
    schema: parseSchema(schema),
    delimiter: ',',
    ...options,
  });

describe('lines', () => {
  test('any split gives each line once, and skips the header in the first part only', async () => {
    const text = fc.string({
      unit: fc.constantFrom('a', 'b', ',', ',', '\n', '\n', '\r'),
      maxLength: 150,
      size: 'max',
    });
    const regular = fc
      .array(fc.constantFrom('a,b\n', ',\n', 'aaaaaaaaaaaaaaaaaaaa,\n'), { size: 'medium' })
      .map((all) => all.join(''));
    await fc.assert(
      fc.asyncProperty(
        fc.oneof(text, regular),
        fc.integer({ min: 1, max: 200 }),
        fc.nat(1),
        async (text, partBytes, headerLines) => {
          const lines = text.split(/\r\n|\r|\n/);
          if (lines.at(-1) === '') lines.pop();
          const expected = lines.slice(headerLines).map((line) => [line.split(',')[0], line.split(',')[1] ?? null]);
          expect(await readParts(text, partBytes, { headerLines })).toEqual(expected);
        },
      ),
    );
  });

  test.each([
    [{ headerLines: 1 }, 3],
    [{ headerLines: 2 }, 1],
    [{ footerLines: 1 }, 1],
    [{ compression: 'gzip' }, 1],
  ])('a large file with %j has %i parts', async (options, count) => {
    const file = { name: 'large', size: 3 * PART_BYTES, read: async (_, length) => new Uint8Array(length) };
    const request = { schema: parseSchema(schema) };
    expect(await (await textFormat.open(file, { ...request, ...options })).plan(request)).toHaveLength(count);
  });

  test('headers and footers are counted by a custom delimiter', async () => {
    const options = { schema, delimiter: ',', lineDelimiter: '||', headerLines: 1, footerLines: 1 };
    expect(await read('x\ny||1,a\nb|||2,c||end', options)).toEqual([
      ['1', 'a\nb'],
      ['|2', 'c'],
    ]);
  });

  test('a header and a footer may be longer than a block, or than the file', async () => {
    const text = await write(numbered(60_000), NUMBERED);
    const rows = await read(text, { ...NUMBERED, headerLines: 29_999, footerLines: 30_000 });
    expect(rows).toEqual([[29_999, 'row 29999']]);
    expect(await read('1\n2\n', { ...NUMBERED, headerLines: 1, footerLines: 2 })).toEqual([]);
  });

  test('a line may be longer than a block', async () => {
    const long = 'x'.repeat(5 << 20);
    const rows = await read(`1,a\n2,${long}\n3,b`, NUMBERED);
    expect(rows.map(([n, s]) => [n, s.length])).toEqual([
      [1, 1],
      [2, long.length],
      [3, 1],
    ]);
  });

  test('the writer adds the lines that a reader will skip', async () => {
    const text = await write(numbered(1), { ...NUMBERED, headerLines: 2, footerLines: 1 });
    expect(text.toString()).toBe('n,s\n\n0,row 0\n\n');
  });

  test('a first value that starts with U+FEFF keeps it', async () => {
    expect(await read(await write([{ a: '\ufeffx' }], { schema }), { schema })).toEqual([['\ufeffx', null]]);
  });
});

describe('fields that do not parse', () => {
  const text = 'n,s\n1,a\n,b\nx,c\ny,d\n';

  test('are NULL and reported, though an empty one is no failure', async () => {
    const reports = [];
    for await (const batch of await scanText(text, { ...NUMBERED, headerLines: 1 })) reports.push(batch.unparsed);
    expect(reports).toEqual([
      { count: 2, first: expect.stringContaining(`line 4, column 'n': "x" is not a valid int`) },
    ]);
  });

  test('are an error when strict, with the line in the whole file', async () => {
    const options = { schema: parseSchema('a STRING, b STRING'), strict: true };
    const tooLong = { ...options, schema: parseSchema('a STRING, b VARCHAR(1)') };
    await expect(readParts('a,a\nb,b\nc,c\nd,dd\n', 5, tooLong)).rejects.toMatchObject(
      failure('INVALID_VALUE', "line 4, column 'b'"),
    );
  });
});

describe('compression', () => {
  test.each(['gz', 'deflate', 'bz2', 'zst', 'snappy', 'lz4'])(
    '.%s is written, joined and read, and its truncation seen',
    async (extension) => {
      const path = join(tempFolder(), `rows.txt.${extension}`);
      const rows = numbered(extension === 'bz2' ? 2000 : 40_000);
      const writer = await createWriter(path, { ...NUMBERED, headerLines: 1 });
      await writer.write(rows);
      await writer.close();
      const open = async (bytes) => (await openFile(inputFromBytes(bytes, path), NUMBERED)).scan().toArray();
      const bytes = readFileSync(path);
      const once = [{ n: null, s: 's' }, ...rows];
      expect(JSON.stringify(await open(Buffer.concat([bytes, bytes])))).toBe(JSON.stringify([...once, ...once]));
      await expect(open(bytes.subarray(0, -5))).rejects.toMatchObject(failure('CORRUPT_FILE', path));
      await expect(open(Buffer.concat([bytes, Buffer.from('and some more text')]))).rejects.toMatchObject({
        name: 'SkepError',
      });
    },
  );

  test('hundreds of joined gzip members are all read, also with no name to tell the codec', async () => {
    const members = numbered(500).map(({ n, s }) => gzipSync(`${n},${s}\n`));
    expect(await read(Buffer.concat([...members, Buffer.alloc(9)]), NUMBERED)).toEqual(
      numbered(500).map(Object.values),
    );
  });

  test('zlib reads what is written, as one stream', async () => {
    const options = { ...NUMBERED, headerLines: 1 };
    expect(inflateSync(await write(numbered(1), { ...options, compression: 'deflate' })).toString()).toBe(
      'n,s\n0,row 0\n',
    );
    expect(gunzipSync(await write([], { ...NUMBERED, compression: 'gzip' }))).toHaveLength(0);
    expect(await read(deflateSync('1,a'), { ...NUMBERED, compression: 'deflate' })).toEqual([[1, 'a']]);
  });

  test('a codec that is unknown, or contradicts the extension, is refused', async () => {
    await expect(write([], { schema, compression: 'lzo' })).rejects.toMatchObject(failure('UNSUPPORTED', 'lzo'));
    const creating = createWriter(join(tempFolder(), 'a.txt.gz'), { schema, compression: 'none' });
    await expect(creating).rejects.toMatchObject(failure('INVALID_ARGUMENT', 'gzip'));
  });
});

test('a line may be as long as the limit, and no longer', async () => {
  const { most } = LIMITS.lineBytes;
  const text = Buffer.alloc(most + 8, 'x');
  const open = (bytes) => openFile(bytes, { format: 'text', schema: 's STRING' });
  await expect((await open(text)).scan().toArray()).rejects.toMatchObject(failure('LIMIT_EXCEEDED', 'one line'));
  text.write('\r\n', most);
  const lengths = [];
  for await (const { columns } of (await open(text)).scan({ threads: 1 })) lengths.push(columns[0].offsets[1]);
  expect(lengths).toEqual([most, 6]);
});
