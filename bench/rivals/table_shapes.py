"""Times delta-rs on a table of one awkward shape: table_shapes.py SHAPE LINEITEM.parquet FOLDER DELTAS."""
import sys
import pyarrow as pa, pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
from timing import exit_at_once, timed

shape, rows, path = sys.argv[1], pq.read_table(sys.argv[2]), f"{sys.argv[3]}/delta-{sys.argv[1]}"
step = lambda name, work, runs=1: timed("delta-rs", work, runs, step=name)

if shape == "deltas":
    # One commit makes all the files, which spares delta-rs its log.
    copies = pa.concat_tables([rows.slice(0, 100)] * int(sys.argv[4]))
    write_deltalake(path, copies, engine="pyarrow", max_rows_per_file=100, max_rows_per_group=100, min_rows_per_group=100)
elif shape == "halved":
    write_deltalake(path, rows, engine="rust")
    step("delete", lambda: DeltaTable(path).delete("l_partkey % 2 = 0"))
else:
    partition_by = ["l_suppkey"] if shape == "partitions" else None
    step("load", lambda: write_deltalake(path, rows, partition_by=partition_by, engine="rust"))
    # Its update of that many partitions hangs.
    if not partition_by:
        step("update", lambda: DeltaTable(path).update(updates={"l_shipmode": "'DRONE'"}, predicate="l_partkey % 100 = 0"))
step("scan", lambda: DeltaTable(path).to_pyarrow_table(), 2)
if shape == "deltas":
    step("compact", lambda: DeltaTable(path).optimize.compact())
exit_at_once()
