"""Times delta-rs on the steps of workloads/interfaces.js: interfaces.py LINEITEM.parquet FOLDER OBJECT_ROWS."""
import subprocess, sys
from timing import exit_at_once, timed

MOST_UPDATED_ROWS = 10_000_000
IMPORTS = "import pyarrow.parquet as pq; from deltalake import DeltaTable, write_deltalake"
WORK = {
    "load": "write_deltalake(path, pq.read_table(source), engine='rust')",
    "update": """DeltaTable(path).update(updates={"l_shipmode": "'DRONE'"}, predicate="l_partkey % 100 = 0")""",
}
exec(IMPORTS)
source = sys.argv[1]
rows = pq.read_metadata(source).num_rows
path = f"{sys.argv[2]}/delta-{rows}"
# delta-rs hangs when it updates 60 million rows.
if rows > MOST_UPDATED_ROWS:
    del WORK["update"]

# The commands go first, since this process keeps the memory that it has once taken.
for name, work in WORK.items():
    program = f"{IMPORTS}; source, path = {source!r}, {path + '-command'!r}; {work}"
    timed("delta-rs", lambda: subprocess.run([sys.executable, "-c", program], check=True), 1, step=f"{name}, command")
timed("delta-rs", lambda: exec(WORK["load"]), 1, step="load")
timed("delta-rs", lambda: DeltaTable(path).to_pyarrow_table(), 3, step="scan")
timed("delta-rs", lambda: DeltaTable(path).to_pyarrow_dataset().head(int(sys.argv[3])).to_pylist(), 2, step="scan, row objects")
if "update" in WORK:
    timed("delta-rs", lambda: exec(WORK["update"]), 1, step="update")
exit_at_once()
