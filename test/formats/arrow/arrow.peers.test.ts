import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createWriter, openFile } from '../../../src/formats/index.ts';
import { checkBatch } from '../../../src/testing/index.ts';
import { tempFolder } from '../../support/folders.ts';
import { hasPython, python } from '../../support/peers.ts';

const WRITE_EVERY_TYPE = `import sys, datetime as dt, decimal as d, numpy as np, pyarrow as pa, pyarrow.ipc as ipc, pyarrow.compute as pc
long = 'longer than twelve bytes'
t = pa.table({
  'null': pa.nulls(2), 'u8': pa.array([255, None], pa.uint8()), 'u32': pa.array([2**32 - 1, 0], pa.uint32()),
  'u64': pa.array([2**64 - 1, 1], pa.uint64()), 'half': pa.array(np.array([1.5, -2], np.float16)),
  'd32': pa.array([d.Decimal('-1.5'), None], pa.decimal32(5, 1)), 'd128': pa.array([d.Decimal('-1.5'), None], pa.decimal128(5, 1)),
  'd256': pa.array([d.Decimal(-10**30), 1], pa.decimal256(38, 0)), 'date64': pa.array([dt.date(1969, 12, 31), None], pa.date64()),
  'time': pa.array([dt.time(1, 2, 3), None], pa.time32('s')), 'span': pa.array([-1500, 0], pa.duration('ms')),
  'seconds': pa.array([-1, None], pa.timestamp('s')), 'zoned': pa.array([1, None], pa.timestamp('ns', 'Europe/Prague')),
  'large': pa.array(['é', None], pa.large_string()), 'view': pa.array(['short', long], pa.string_view()),
  'fixed': pa.array([None, b'ab'], pa.binary(2)), 'pairs': pa.array([None, [1, 2]], pa.list_(pa.int8(), 2)),
  'views': pa.array([[1], None], pa.list_view(pa.int32())), 'big': pa.array([[], [None]], pa.large_list(pa.bool_())),
  'hidden': pa.StructArray.from_arrays([pa.array(['x', 'y'])], ['s'], mask=pa.array([True, False])),
  'map': pa.array([[('k', 1)], None], pa.map_(pa.string(), pa.int32())), 'coded': pa.array([None, 'w']).dictionary_encode(),
  'numbers': pa.array([7, 7]).dictionary_encode(), 'runs': pc.run_end_encode(pa.array(['r', 'r'])),
  'dense': pa.UnionArray.from_dense(pa.array([5, 9], pa.int8()), pa.array([0, 0], pa.int32()), [pa.array([1], pa.int32()), pa.array(['u'])], type_codes=[5, 9]),
})
for name, new, codec in [('file', ipc.new_file, 'lz4'), ('stream', ipc.new_stream, 'zstd')]:
    with new(f'{sys.argv[1]}/{name}', t.schema, options=ipc.IpcWriteOptions(compression=codec)) as w: w.write_table(t)
coded = lambda *words: pa.record_batch({'w': pa.DictionaryArray.from_arrays([len(words) - 1], list(words))})
with ipc.new_stream(f'{sys.argv[1]}/deltas', coded('a').schema, options=ipc.IpcWriteOptions(emit_dictionary_deltas=True)) as w:
    for batch in [coded('a'), coded('a', 'b'), coded('c')]: w.write_batch(batch)`;

const EVERY_TYPE = {
  null: [null, null],
  u8: [255, null],
  u32: [4294967295n, 0n],
  u64: ['18446744073709551615', '1'],
  half: [1.5, -2],
  d32: ['-1.5', null],
  d128: ['-1.5', null],
  d256: [`-1${'0'.repeat(30)}`, '1'],
  date64: ['1969-12-31', null],
  time: ['01:02:03', null],
  span: ['-1.500', '0.000'],
  seconds: ['1969-12-31 23:59:59', null],
  zoned: ['1970-01-01 00:00:00.000000001 UTC', null],
  large: ['é', null],
  view: ['short', 'longer than twelve bytes'],
  fixed: [null, Uint8Array.of(97, 98)],
  pairs: [null, [1, 2]],
  views: [[1], null],
  big: [[], [null]],
  hidden: [null, { s: 'y' }],
  map: [new Map([['k', 1]]), null],
  coded: [null, 'w'],
  numbers: [7n, 7n],
  runs: ['r', 'r'],
  dense: [
    { tag: 0, value: 1 },
    { tag: 1, value: 'u' },
  ],
};

const READ_BACK = `import sys, duckdb, pyarrow.ipc as ipc
for path in sys.argv[1:]:
    t = (ipc.open_file if path.endswith('.arrow') else ipc.open_stream)(path).read_all()
    t.validate(full=True)
    print(t.schema.metadata, duckdb.sql('select columns(* exclude u)::varchar from t').fetchall(), t['u'].to_pylist())`;

describe.skipIf(!hasPython)('Arrow IPC', () => {
  test('skep reads every type that PyArrow writes', async () => {
    const folder = tempFolder();
    await python(WRITE_EVERY_TYPE, folder);
    for (const name of ['file', 'stream']) {
      for await (const batch of (await openFile(join(folder, name))).scan()) {
        checkBatch(batch);
        const rows = batch.toRows();
        expect(Object.fromEntries(Object.keys(rows[0]).map((key) => [key, rows.map((row) => row[key])]))).toEqual(
          EVERY_TYPE,
        );
      }
      expect.hasAssertions();
    }
    expect(await (await openFile(join(folder, 'deltas'))).scan().toArray()).toEqual([
      { w: 'a' },
      { w: 'b' },
      { w: 'c' },
    ]);
  });

  test('PyArrow and DuckDB read what skep writes', async () => {
    const schema = `b boolean, n bigint, d decimal(5,2), w decimal(38,1), s varchar(3), day date, at timestamp,
      m map<string,array<float>>, p struct<x:tinyint>, u uniontype<int,string>`;
    const row = {
      b: true,
      n: -1n,
      d: '-1.25',
      w: `${'9'.repeat(37)}.5`,
      s: 'é',
      day: '0001-01-01',
      at: '9999-12-31 23:59:59.000001',
    };
    const rows = [{ ...row, m: { k: [0.5, null] }, p: { x: 1 }, u: { tag: 1, value: 'v' } }, {}];
    const paths = [];
    for (const [name, compression] of Object.entries({ 'a.arrow': 'none', 'b.arrow': 'lz4', 'c.arrows': 'zstd' })) {
      paths.push(join(tempFolder(), name));
      const writer = await createWriter(paths.at(-1), { schema, compression, metadata: { by: 'me' } });
      await writer.write(rows);
      await writer.close();
    }
    const values = `'true', '-1', '-1.25', '${row.w}', 'é', '0001-01-01', '${row.at}', '{k=[0.5, NULL]}', "{'x': 1}"`;
    const expected = `{b'by': b'me'} [(${values}), (${new Array(9).fill('None').join(', ')})] ['v', None]\n`;
    expect(await python(READ_BACK, ...paths)).toBe(expected.repeat(3));
  });
});
