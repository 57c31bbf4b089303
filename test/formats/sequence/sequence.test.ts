import { describe, expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { ByteReader } from '../../../src/formats/binary/byte-reader.ts';
import { ByteWriter } from '../../../src/formats/binary/byte-writer.ts';
import { formatNamed, loadFormat } from '../../../src/formats/files/registry.ts';
import { formatSchema, openFile, parseSchema } from '../../../src/formats/index.ts';
import { inputFromBytes } from '../../../src/formats/storage/bytes.ts';
import { writeBytes } from '../../support/formats.ts';

const read = async (bytes, options) => (await openFile(bytes, options)).scan().toArray();

test.each([
  [0n, '00', '00'],
  [-1n, 'ff', '01'],
  [127n, '7f', 'fe01'],
  [128n, '8f80', '8002'],
  [-113n, '8770', 'e101'],
  [2n ** 31n, '8c80000000', '8080808010'],
  [2n ** 63n - 1n, '887fffffffffffffff', 'feffffffffffffffff01'],
  [-(2n ** 63n), '807fffffffffffffff', 'ffffffffffffffffff01'],
])('%d is %s to Hadoop and %s to Avro', (value, hadoop, avro) => {
  const halves = [value, value >> 32n].map((half) => Number(BigInt.asIntN(32, half)));
  const out = new ByteWriter(new Arena());
  out.vlong(...halves);
  out.zigzag(...halves);
  expect(Buffer.from(out.written()).toString('hex')).toBe(hadoop + avro);
  const source = new ByteReader(out.written());
  expect([source.vlong(), source.high, source.zigzagLong(), source.high]).toEqual([...halves, ...halves]);
});

describe('raw keys and values', () => {
  test('are written as Writables, and read without a schema', async () => {
    const rows = [{ key: 258n, value: 'hé' }];
    const bytes = await writeBytes(rows, { format: 'sequencefile', raw: true });
    expect(Buffer.from(bytes).toString('hex')).toMatch(/0000000c0000000800000000000001020368c3a9$/);
    const file = await openFile(bytes);
    expect(formatSchema(file.schema)).toBe('key bigint, value string');
    expect((await file.describe()).details.keyClass).toBe('org.apache.hadoop.io.LongWritable');
    expect(await file.scan().toArray()).toEqual(rows);
  });

  test('cannot be NULL', async () => {
    const writing = writeBytes([{ key: 1, value: null }], { format: 'sequencefile', raw: true });
    await expect(writing).rejects.toMatchObject({ code: 'INVALID_VALUE' });
  });
});

test('header and footer records are skipped, and a bad field is reported', async () => {
  const bytes = await writeBytes(
    ['name', '1', 'x', 'total'].map((a) => ({ a })),
    { format: 'sequencefile' },
  );
  const scan = (await openFile(bytes, { schema: 'a int', headerLines: 1, footerLines: 1 })).scan();
  expect(await scan.toArray()).toEqual([{ a: 1 }, { a: null }]);
  expect(scan.unparsed).toMatchObject({ count: 1, first: expect.stringContaining('"x" is not a valid int') });
});

test.each([
  { format: 'sequencefile' },
  { format: 'sequencefile', compression: 'snappy' },
  { format: 'rcfile' },
  { format: 'avro', compression: 'none' },
])('%o gives each row once, wherever a part ends around a sync marker', async (options) => {
  const schema = parseSchema('id int, text string');
  const rows = Array.from({ length: 90 }, (_, id) => ({ id, text: 'x'.repeat(100_000) }));
  const bytes = Buffer.from(await writeBytes(rows, { ...options, schema }));
  const [file, format] = [inputFromBytes(bytes), await loadFormat(formatNamed(options.format))];
  const request = { schema: parseSchema('id int') };
  const [first] = await (await format.open(file, { schema })).plan(request);
  const sync = bytes.indexOf((first.header ?? first.layout).sync, first.start + 100);
  expect(sync).toBeGreaterThan(0);
  // A reader's first window is 16 KiB, so the last cut makes the marker straddle two reads.
  for (const cut of [-5, -4, -3, 0, 1, 16, -(16 << 10) + 8].map((shift) => Math.max(first.start + 1, sync + shift))) {
    const ids = [];
    for (const part of [
      { ...first, end: cut },
      { ...first, start: cut, end: bytes.length },
    ]) {
      for await (const batch of format.readPart(file, part, request)) ids.push(...batch.columns[0].values);
    }
    expect(ids).toEqual(rows.map((row) => row.id));
  }
  bytes[sync + 3] ^= 1;
  await expect(read(bytes, { schema })).rejects.toThrow(/sync marker at offset \d+ is damaged/);
});

describe('RCFile', () => {
  test('refuses a value that would read back as NULL', async () => {
    const writing = writeBytes([{ a: '' }], { format: 'rcfile', schema: 'a varchar(5)' });
    await expect(writing).rejects.toThrow('column a: an empty varchar would read back as NULL');
  });

  test('is not written with bzip2, which Hive reads as empty', async () => {
    await expect(writeBytes([{ a: 1 }], { format: 'rcfile', compression: 'bzip2' })).rejects.toMatchObject({
      code: 'UNSUPPORTED',
    });
  });

  test('notices the wrong SerDe', async () => {
    const bytes = await writeBytes([{ a: 1234 }], { format: 'rcfile', serde: 'columnar' });
    await expect(read(bytes, { schema: 'a int' })).rejects.toThrow(/the schema or the SerDe may be the wrong one/);
  });
});
