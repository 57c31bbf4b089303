"""Times delta-rs on the steps of workloads/interfaces.js: interfaces.py LINEITEM.parquet FOLDER OBJECT_ROWS CHANGES.parquet."""
import subprocess, sys
import pyarrow as pa
from timing import exit_at_once, timed

MOST_CHANGED_ROWS = 10_000_000
IMPORTS = "import pyarrow.parquet as pq; from deltalake import DeltaTable, write_deltalake"
LOAD = "write_deltalake(path, pq.read_table(source), engine='rust')"
CHANGES = {
    "update": """DeltaTable(path).update(updates={"l_shipmode": "'DRONE'"}, predicate="l_partkey % 100 = 0")""",
    "delete": "DeltaTable(path).delete('l_partkey % 100 = 1')",
    "merge": """DeltaTable(path).merge(pq.read_table(changes), "t.l_orderkey = s.l_orderkey and t.l_linenumber = s.l_linenumber",
        source_alias="s", target_alias="t").when_matched_update_all().when_not_matched_insert_all().execute()""",
    "compact": "DeltaTable(path).optimize.compact(target_size=1 << 30)",
}
exec(IMPORTS)
source, object_rows, changes = sys.argv[1], int(sys.argv[3]), sys.argv[4]
rows = pq.read_metadata(source).num_rows
path = f"{sys.argv[2]}/delta-{rows}"
# delta-rs hangs when it updates 60 million rows.
if rows > MOST_CHANGED_ROWS:
    CHANGES.clear()

# The commands go first, since this process keeps the memory that it has once taken.
for name, work in {"load": LOAD, **CHANGES}.items():
    program = f"{IMPORTS}; source, changes, path = {source!r}, {changes!r}, {path + '-command'!r}; {work}"
    timed("delta-rs", lambda: subprocess.run([sys.executable, "-c", program], check=True), 1, step=f"{name}, command")
timed("delta-rs", lambda: exec(LOAD), 1, step="load")
timed("delta-rs", lambda: DeltaTable(path).to_pyarrow_table(), 3, step="scan")
timed("delta-rs", lambda: DeltaTable(path).to_pyarrow_dataset().head(object_rows).to_pylist(), 2, step="scan, row objects")
for name, work in CHANGES.items():
    timed("delta-rs", lambda: exec(work), 1, step=name)
head = next(pq.ParquetFile(source).iter_batches(object_rows))
objects = head.to_pylist()
timed("delta-rs", lambda: write_deltalake(f"{path}-objects", pa.Table.from_pylist(objects, head.schema), engine="rust"), 1,
      step="load, row objects")
exit_at_once()
