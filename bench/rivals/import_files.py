"""Times reading a file with PyArrow and writing it as a Delta table: import_files.py FILE LINEITEM.parquet FOLDER."""
import os, sys
import pyarrow.csv as csv, pyarrow.parquet as pq
from deltalake import write_deltalake
from timing import exit_at_once, timed

path, schema, folder = sys.argv[1], pq.read_schema(sys.argv[2]), sys.argv[3]


def read():
    if path.endswith(".parquet"):
        return pq.read_table(path)
    return csv.read_csv(path, csv.ReadOptions(column_names=schema.names), csv.ParseOptions(delimiter="|"),
                        csv.ConvertOptions(column_types=schema))


timed("delta-rs", lambda: write_deltalake(f"{folder}/delta-{os.path.basename(path)}", read(), engine="rust"), 1)
exit_at_once()
