import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { corpus, hasCorpus } from '../../support/folders.ts';
import { hasPython } from '../../support/peers.ts';
import { askPython, canonical } from './peer-rows.ts';
import { read } from './support.ts';

/** PyArrow misreads or refuses these. samples.corpus.test.ts covers them. */
const BEYOND_PYARROW = ['incorrect_map_schema.parquet', 'int96_from_spark.parquet', 'large_string_map.brotli.parquet'];

describe.skipIf(!hasCorpus || !hasPython)("Apache's sample files read as in PyArrow", () => {
  const folder = corpus('public/parquet');
  const names = hasCorpus ? readdirSync(folder).filter((name) => !BEYOND_PYARROW.includes(name)) : [];
  let expected = {};
  beforeAll(async () => {
    const source = "answer({name: rows(pq.ParquetFile(f'{sys.argv[1]}/{name}').read()) for name in sys.argv[2:]})";
    expected = await askPython(source, folder, ...names);
  });

  test.each(names)('%s', async (name) => {
    const path = `${folder}/${name}`;
    expect(canonical(await read(path))).toEqual(expected[name]);
    const offset = Math.floor(expected[name].length * 0.9);
    expect(canonical(await read(path, { offset }))).toEqual(expected[name].slice(offset));
  });
});
