import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { scalarAt } from '../../../../src/formats/batch/scalar.ts';
import { parseType } from '../../../../src/formats/batch/type-text.ts';
import { columnFromValues } from '../../../../src/formats/rows/from-rows.ts';
import { ALL_KINDS, arbitraryBatch, arbitrarySchema, scalarRows } from '../../../../src/testing/index.ts';
import { tempFolder } from '../../../support/folders.ts';
import { hasPython, python } from '../../../support/peers.ts';
import { batchOf, orcBytes, times } from './files.ts';
import { arbitraryIntegers, arbitraryOptions, storableScalars } from './samples.ts';
import { OPTIONS, ROWS, SEARCHED, SOUGHT_ROWS, valueAt, wideBatch } from './wide-table.ts';

const PRINT_SCALARS = `
import decimal, json, math, struct, sys, pyarrow as pa, pyarrow.orc as orc
decimal.getcontext().prec = 80
def scalar(s):
    t = s.type
    if not s.is_valid: return None
    if pa.types.is_struct(t): return [scalar(field) for field in s.values()]
    if pa.types.is_nested(t): return [scalar(item) for item in s.values]
    if pa.types.is_temporal(t): return str(s.value)
    value = s.as_py()
    if isinstance(value, decimal.Decimal): return str(int(value.scaleb(t.scale)))
    if isinstance(value, float): return 'NaN' if math.isnan(value) else struct.pack('>d', value).hex()
    if isinstance(value, str): value = value.encode()
    return value.hex() if isinstance(value, bytes) else json.dumps(value)
for path in sys.argv[1:]:
    print(json.dumps([[scalar(s) for s in column] for column in orc.read_table(path).columns]))
`;

/** A scalar as the script prints it. */
function printed(type, scalar) {
  if (scalar === null) return null;
  if (type.kind === 'struct') return scalar.map((member, i) => printed(type.fields[i].type, member));
  if (type.kind === 'array') return scalar.map((item) => printed(type.element, item));
  if (type.kind === 'map') return scalar.map(([key, value]) => [printed(type.key, key), printed(type.value, value)]);
  if (scalar instanceof Uint8Array) return Buffer.from(scalar).toString('hex');
  if (Number.isNaN(scalar) || (type.kind !== 'float' && type.kind !== 'double')) return String(scalar);
  return Buffer.from(Float64Array.of(scalar).buffer).reverse().toString('hex');
}

describe.skipIf(!hasPython)('PyArrow', () => {
  async function expectSameValues(cases) {
    const folder = tempFolder();
    const paths = cases.map((_, i) => join(folder, `${i}.orc`));
    for (const [i, [batch, options]] of cases.entries()) writeFileSync(paths[i], await orcBytes([batch], options));
    const lines = (await python(PRINT_SCALARS, ...paths)).trim().split('\n');
    for (const [i, [batch]] of cases.entries()) {
      const rows = scalarRows([batch]);
      const columns = batch.schema.fields.map(({ type }, column) => rows.map((row) => printed(type, row[column])));
      expect(JSON.parse(lines[i])).toEqual(columns);
    }
  }

  test('reads random schemas, values and options', () => {
    // Arrow has no null union, takes CHAR for fixed-size binary, and holds times as 64-bit nanoseconds.
    const kinds = ALL_KINDS.filter((kind) => kind !== 'union' && kind !== 'char');
    const scalars = (type) => storableScalars(type)?.filter((time) => BigInt.asIntN(63, time) === time);
    const batches = arbitrarySchema({ kinds }).chain((schema) => arbitraryBatch(schema, { scalars }));
    return expectSameValues(fc.sample(fc.tuple(batches, arbitraryOptions), 150));
  });

  test('reads integers in every form of run', () =>
    expectSameValues([[batchOf('c BIGINT', fc.sample(arbitraryIntegers, 300).flat()), {}]]));
});

// PyArrow does not hand filters to the library, so a small program does.
describe.skipIf(!hasPython || spawnSync('c++', ['--version']).error)("Apache's C++ library", () => {
  let search = () => [];

  beforeAll(async () => {
    const prefix = (await python('import sys; print(sys.prefix)')).trim();
    const [program, file] = ['filter', 'wide.orc'].map((name) => join(tempFolder(), name));
    const source = fileURLToPath(new URL('filter.cc', import.meta.url));
    const library = [`-I${prefix}/include`, `-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`, '-lorc'];
    execFileSync('c++', ['-std=c++17', source, '-o', program, ...library]);
    writeFileSync(file, await orcBytes([wideBatch()], { ...OPTIONS, compressionBlockBytes: 1000 }));
    search = (args) =>
      execFileSync(program, [file, ...args], {
        encoding: 'utf8',
        maxBuffer: 1 << 28,
        env: { TZDIR: `${prefix}/share/zoneinfo` },
      })
        .split('end\n')
        .map((rows) => rows.split('\n').slice(0, -1));
  });

  test('reads unions and CHAR', () => {
    const rows = search([])[0].map((line) => JSON.parse(line));
    expect(rows.map((row) => [row.c9, row.c18])).toEqual(times(ROWS, (row) => [valueAt(row, 9), valueAt(row, 18)]));
  });

  test.each(SEARCHED.map((column, index) => [column.type, column.value, index]))(
    'keeps only the row group that has a %s value',
    (type, value, index) => {
      const literal = (n) =>
        type.match(/STRING|CHAR/) ? value(n) : scalarAt(columnFromValues(parseType(type), [value(n)]), 0);
      const numbers = SOUGHT_ROWS.flatMap((row) => [2 * row, 2 * row + 1]);
      const [all, ...found] = search(numbers.flatMap((n) => [String(index), String(literal(n))]));
      const groupOf = (row) => all.slice(row - (row % OPTIONS.rowIndexStride)).slice(0, OPTIONS.rowIndexStride);
      expect(found.slice(0, -1)).toEqual(SOUGHT_ROWS.flatMap((row) => [groupOf(row), []]));
    },
  );
});
