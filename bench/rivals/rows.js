// Times JavaScript libraries on row objects: rows.js read|write FILE.parquet OUTPUT.parquet

import { DuckDBInstance } from '@duckdb/node-api';
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet';
import { parquetWriteFile } from 'hyparquet-writer';
import { bestSeconds, report } from '../workloads/timing.js';

const [action, path, output] = process.argv.slice(2);
const file = await asyncBufferFromFile(path);

if (action === 'read') {
  report({ rival: 'hyparquet', seconds: await bestSeconds(() => parquetReadObjects({ file }), 2) });
  const connection = await (await DuckDBInstance.create()).connect();
  const readAll = async () => (await connection.runAndReadAll('FROM read_parquet(?)', [path])).getRowObjects();
  report({ rival: "DuckDB's Node client", seconds: await bestSeconds(readAll, 2) });
} else {
  const rows = await parquetReadObjects({ file });
  const { schema } = await parquetMetadataAsync(file);
  // Left to choose, it builds dictionaries, which takes minutes.
  const columns = () =>
    Object.keys(rows[0]).map((name) => ({ name, data: rows.map((row) => row[name]), encoding: 'PLAIN' }));
  const write = () => parquetWriteFile({ filename: output, columnData: columns(), schema });
  report({ rival: 'hyparquet', seconds: await bestSeconds(write, 2) });
}
