import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createWriter, formatSchema, openFile } from '../../../src/index.ts';
import { tempFolder } from '../../support/folders.ts';
import { writeBytes } from '../../support/formats.ts';

const bytesOf = (schema, rows, options) => writeBytes(rows, { format: 'orc', schema, ...options });
const read = async (file, open = {}, scan = {}) => (await openFile(file, open)).scan(scan).toArray();
const numbered = (count) => Array.from({ length: count }, (_, id) => ({ id, text: `row ${id}` }));

describe('a scan', () => {
  const schema = 'id int, point struct<x:int,y:string>, list array<struct<a:int,b:int>>';
  const rows = [
    { id: 1, point: { x: 10, y: 'ten' }, list: [{ a: 1, b: 2 }] },
    { id: 2, point: { x: 20, y: 'twenty' }, list: [] },
    { id: 3, point: null, list: null },
  ];

  const formats = ['orc', 'parquet', 'arrow', 'avro', 'text', 'sequencefile', 'rcfile', 'jsonl'];
  const open = async (format) => openFile(await bytesOf(schema, rows, { format }), { format, schema });

  test.each(formats)('of %s reads the named columns and fields, in the named order', async (format) => {
    const scan = (await open(format)).scan({
      columns: ['list.b', 'POINT.y', 'id'],
      limit: 1,
    });
    expect(formatSchema(scan.schema)).toBe('list array<struct<b:int>>, point struct<y:string>, id int');
    expect(await scan.toArray()).toEqual([{ list: [{ b: 2 }], point: { y: 'ten' }, id: 1 }]);
  });

  test.each(formats)('of %s filters on columns and fields that it does not return', async (format) => {
    const options = { columns: ['point.y'], where: 'point.x > 10 OR id = 3' };
    expect(await (await open(format)).scan(options).toArray()).toEqual([{ point: { y: 'twenty' } }, { point: null }]);
  });

  test('names a column that is not there', async () => {
    const file = await openFile(await bytesOf(schema, rows));
    expect(() => file.scan({ columns: ['nope'] })).toThrow("there is no column 'nope' among id, point, list");
  });

  test.each(['orc', 'parquet', 'text'])('of %s starts at an offset', async (format) => {
    const options = { format, schema: 'id int, text string' };
    const bytes = await bytesOf(options.schema, numbered(70_000), options);
    expect(await read(bytes, options, { offset: 65_535, limit: 3 })).toEqual(numbered(65_538).slice(-3));
  });
});

describe('a file read under another schema', () => {
  const stored = () =>
    bytesOf('a int, s struct<x:int,gone:int>, b string', [{ a: 300, s: { x: 1, gone: 2 }, b: 'text' }]);

  test('pairs by name, widens, and gives NULL for what is new', async () => {
    const schema = 'B string, added date, a bigint, s struct<fresh:int,x:double>';
    const where = 'a = 300 AND added IS NULL AND s.x = 1.0 AND s.fresh IS NULL';
    expect(await read(await stored(), { schema }, { where })).toEqual([
      { B: 'text', added: null, a: 300n, s: { fresh: null, x: 1 } },
    ]);
  });

  test('pairs by position when asked, filters too', async () => {
    const options = { schema: 'b int, renamed struct<x:int>, a string, extra int', matchBy: 'position' };
    expect(await read(await stored(), options, { where: 'b = 300' })).toEqual([
      { b: 300, renamed: { x: 1 }, a: 'text', extra: null },
    ]);
  });

  test('pairs columns named _col0 and so on by position', async () => {
    const bytes = await bytesOf('_col0 int, _col1 int', [{ _col0: 1, _col1: 2 }]);
    expect(await read(bytes, { schema: 'a int, b int' }, { columns: ['b'] })).toEqual([{ b: 2 }]);
  });

  test.each([
    ['a tinyint', 'INVALID_VALUE', /column a/],
    ['s int', 'SCHEMA_MISMATCH', /column s: struct<x:int,gone:int> cannot be read as int/],
    ['x int, y int', 'SCHEMA_MISMATCH', /none of the expected columns/],
  ])('refuses %s', async (schema, code, message) => {
    await expect(read(await stored(), { schema })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });
});

test('a mistyped option is refused with the near name', async () => {
  await expect(openFile('a.csv', { dateorder: 'dmy' })).rejects.toThrow(
    "there is no option 'dateorder'; did you mean 'dateOrder'?",
  );
});

describe('a writer', () => {
  test('shows its file only once it is closed', async () => {
    const path = join(tempFolder(), 'a.orc');
    const writer = await createWriter(path);
    void writer.write(numbered(2));
    await writer.write(numbered(1));
    expect(existsSync(path)).toBe(false);
    await writer.close();
    expect(await read(path)).toEqual([...numbered(2), ...numbered(1)]);
    await expect(writer.write([])).rejects.toMatchObject({ code: 'CLOSED' });
  });

  test('overwrites only when asked, and keeps the old file if it fails', async () => {
    const folder = tempFolder();
    const path = join(folder, 'a.orc');
    writeFileSync(path, 'old');
    await expect(createWriter(path)).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
    const writer = await createWriter(path, { schema: 'id int', overwrite: true });
    await expect(writer.write([{ id: 'one' }])).rejects.toMatchObject({ code: 'INVALID_VALUE' });
    await expect(writer.close()).rejects.toMatchObject({ code: 'INVALID_VALUE' });
    expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['a.orc'], 'old']);
  });

  test('names the path when its folder is missing', async () => {
    const path = join(tempFolder(), 'missing/a.orc');
    await expect(createWriter(path)).rejects.toMatchObject({
      code: 'NOT_FOUND',
      message: `${path}: no such file or directory`,
    });
  });
});

describe('over HTTP', () => {
  async function serve(content, { ranges = true } = {}) {
    const served = { bytes: 0, tag: '"1"' };
    const server = createServer((request, response) => {
      if (request.url.startsWith('/missing')) return response.writeHead(404).end();
      if (!ranges) return response.end(content);
      const [start, end] = request.headers.range.slice('bytes='.length).split('-').map(Number);
      served.bytes += end + 1 - start;
      response.writeHead(206, { 'content-range': `bytes ${start}-${end}/${content.length}`, etag: served.tag });
      response.end(content.subarray(start, end + 1));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close().closeAllConnections());
    return { served, base: `http://127.0.0.1:${server.address().port}` };
  }

  test('only the needed ranges are fetched, and a changed file is noticed', async () => {
    const content = await bytesOf('id int, text string', numbered(200_000), { compression: 'none' });
    const { served, base } = await serve(content);
    const file = await openFile(`${base}/a.orc`);
    expect(await file.scan({ columns: ['id'] }).toArray()).toHaveLength(200_000);
    expect(served.bytes).toBeLessThan(content.length / 4);
    served.tag = '"2"';
    await expect(file.scan().toArray()).rejects.toThrow(/has changed/);
  });

  test('a server without ranges works, and an error leaves the query out', async () => {
    const { base } = await serve(await bytesOf('id int, text string', numbered(3)), { ranges: false });
    expect(await read(`${base}/a.orc`)).toEqual(numbered(3));
    await expect(openFile(`${base}/missing?token=secret`)).rejects.toThrow(
      `${base}/missing: the server answered 404 Not Found`,
    );
  });
});
