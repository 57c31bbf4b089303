"""Times DuckDB on a Parquet file seen as `lineitem`, and gives its rows as text: queries.py FILE THREADS SQL."""
import sys
import duckdb
from timing import timed

path, threads, sql = sys.argv[1:4]
duckdb.sql(f"set threads = {threads}")
duckdb.read_parquet(path).create_view("lineitem")
rows = [[str(value) for value in row] for row in duckdb.sql(sql).fetchall()]
timed("DuckDB", lambda: duckdb.sql(sql).fetchall(), rows=rows)
