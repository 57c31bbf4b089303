"""Times Arrow's C++ libraries and DuckDB: files.py read FILE THREADS, or files.py write ARROW_FILE THREADS OUTPUT COPIES."""
import os, sys
from concurrent.futures import ThreadPoolExecutor
import duckdb, pyarrow as pa, pyarrow.csv as csv, pyarrow.json as json, pyarrow.orc as orc, pyarrow.parquet as pq
from timing import drain, timed

action, path, threads = sys.argv[1], sys.argv[2], int(sys.argv[3])
pa.set_cpu_count(threads)
duckdb.sql(f"set threads = {threads}")


def in_threads(count, read_one):
    with ThreadPoolExecutor(threads) as pool:
        drain(pool.map(lambda i: read_one(i).num_rows, range(count)))


def duckdb_reads(relation):
    timed("DuckDB", lambda: drain(relation().to_arrow_reader(65536)))


def read():
    if path.endswith(".orc"):
        timed("ORC C++", lambda: in_threads(orc.ORCFile(path).nstripes, lambda i: orc.ORCFile(path).read_stripe(i)))
    elif path.endswith(".parquet"):
        meta = pq.ParquetFile(path).metadata
        chunks = [meta.row_group(0).column(i) for i in range(meta.num_columns)]
        coded = [c.path_in_schema for c in chunks if c.physical_type == "BYTE_ARRAY" and c.total_uncompressed_size < 2 * c.num_values]
        timed("Parquet C++", lambda: in_threads(meta.num_row_groups, lambda i: pq.ParquetFile(path, read_dictionary=coded)
                                                .read_row_group(i, use_threads=meta.num_row_groups < threads)))
        duckdb_reads(lambda: duckdb.read_parquet(path))
    elif path.endswith(".jsonl"):
        timed("Arrow JSON", lambda: json.read_json(path))
        duckdb_reads(lambda: duckdb.read_json(path))
    else:
        schema = pq.read_schema(path.replace(".tbl", ".parquet"))
        options = csv.ReadOptions(column_names=schema.names), csv.ParseOptions(delimiter="|"), csv.ConvertOptions(column_types=schema)
        timed("Arrow CSV", lambda: drain(csv.open_csv(path, *options)))
        timed("Arrow CSV", lambda: csv.read_csv(path, *options))


def write(out, copies=1):
    table = pa.concat_tables([pa.ipc.open_file(pa.OSFile(path)).read_all()] * int(copies))
    writes = lambda rival, work: timed(rival, work, 2, lambda: os.path.getsize(out))
    if out.endswith(".orc"):
        writes("ORC C++", lambda: orc.write_table(table, out, compression="snappy", compression_block_size=256 << 10, dictionary_key_size_threshold=0.8))
    elif out.endswith(".parquet"):
        writes("Parquet C++", lambda: pq.write_table(table, out, compression="snappy"))
        writes("DuckDB", lambda: duckdb.from_arrow(table).write_parquet(out, compression="snappy"))
    elif out.endswith(".jsonl"):
        writes("DuckDB", lambda: duckdb.from_arrow(table).query("t", f"copy t to '{out}' (format json)"))
    else:
        writes("Arrow CSV", lambda: csv.write_csv(table, out, csv.WriteOptions(include_header=False, delimiter="|", quoting_style="none")))
        writes("DuckDB", lambda: duckdb.from_arrow(table).write_csv(out, sep="|", header=False))


read() if action == "read" else write(*sys.argv[4:])
