import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Arena } from '../../../src/formats/batch/arena.ts';
import { openFile } from '../../../src/formats/files/open-file.ts';
import { formatOptionsOf } from '../../../src/formats/files/options.ts';
import { resolveSchema } from '../../../src/formats/serde/records.ts';
import { printRows } from '../../../src/formats/values/print.ts';
import { corpus, hasCorpus } from '../../support/folders.ts';

const CLAUSES = {
  'FIELDS TERMINATED BY': 'field.delim',
  'COLLECTION ITEMS TERMINATED BY': 'collection.delim',
  'MAP KEYS TERMINATED BY': 'mapkey.delim',
  'ESCAPED BY': 'escape.delim',
  'NULL DEFINED AS': 'serialization.null.format',
};
const unescapeSql = (text) => text.replace(/\\(.)/g, (_, character) => (character === 't' ? '\t' : character));

/** The little of CREATE TABLE that these cases use. */
function optionsOf(ddl) {
  const properties = {};
  for (const [, key, value] of ddl.matchAll(/'([^']+)'='([^']*)'/g)) properties[key] = unescapeSql(value);
  for (const [clause, key] of Object.entries(CLAUSES)) {
    const match = ddl.match(new RegExp(`${clause} '([^']*)'`));
    if (match) properties[key] = unescapeSql(match[1]);
  }
  return { format: 'text', schema: ddl.match(/\(\n(.*?)\n\)/s)[1], serde: ddl.match(/SERDE '(.*?)'/)?.[1], properties };
}

describe.skipIf(!hasCorpus)('text that Hive reads', () => {
  const cases = hasCorpus ? readdirSync(corpus('hive')).filter((name) => /^(text|csv|regex)-/.test(name)) : [];

  test.each(cases)('%s prints as Hive prints it', async (name) => {
    const options = optionsOf(readFileSync(corpus('hive', name, 'schema.sql'), 'utf8'));
    // A table keeps the columns that its SerDe reads, rather than those that were declared.
    const { schema } = await resolveSchema(formatOptionsOf(options));
    const printed = [];
    for (const file of readdirSync(corpus('hive', name, 'data')).sort()) {
      if (/^[._]/.test(file)) continue;
      const reader = await openFile(corpus('hive', name, 'data', file), { ...options, schema });
      for await (const batch of reader.scan()) printed.push(printRows(batch, new Arena()));
    }
    expect(Buffer.concat(printed).toString('latin1')).toBe(
      readFileSync(corpus('hive', name, 'expected.out'), 'latin1'),
    );
  });
});
