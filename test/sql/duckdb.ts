// Puts DuckDB's results and skep's into one form, so that they can be compared.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/folders.ts';
import { python } from '../support/peers.ts';
import { printed } from './run-script.ts';

/** Hive rounds a quotient of decimals, where DuckDB gives a double. */
const FRACTION_DIGITS = 4;

const RUN_ALL = `
import duckdb, json, sys
db = duckdb.connect(config={'threads': 1})
db.execute('SET enable_progress_bar = false')
# In DuckDB 1.5.1 this pass gives wrong rows for a nested NOT EXISTS that is correlated by < and <>.
db.execute("SET disabled_optimizers = 'deliminator'")
def text(value):
    return 'NULL' if value is None else str(value).lower() if isinstance(value, bool) else str(value)
def run(statement):
    try:
        return [[text(value) for value in row] for row in db.execute(statement).fetchall()]
    except duckdb.Error as error:
        return str(error)
print(json.dumps([run(statement) for statement in json.load(open(sys.argv[1]))]))`;

const inDuckDbSpelling = (sql) => sql.replace(/LEFT (SEMI|ANTI)/g, '$1').replaceAll('<=>', 'IS NOT DISTINCT FROM');

function comparable(fields) {
  const rounded = (field) => (/^-?[\d.]+(e[-+]?\d+)?$/i.test(field) ? +(+field).toFixed(FRACTION_DIGITS) : field);
  return fields.map(rounded).join('|');
}

/** For each statement, its rows as lines, or the message of its error. */
export async function duckDbResults(statements) {
  const path = join(tempFolder(), 'statements.json');
  writeFileSync(path, JSON.stringify(statements.map(inDuckDbSpelling)));
  return JSON.parse(await python(RUN_ALL, path)).map((rows) => (Array.isArray(rows) ? rows.map(comparable) : rows));
}

/** A statement's rows as lines, or the message of its error. */
export async function skepResult(session, sql) {
  try {
    const lines = (await printed(session, sql)).split('\n').slice(0, -1);
    return lines.map((line) => comparable(line.split('\t')));
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}
