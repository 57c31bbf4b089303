"""Times delta-rs on the table workloads: tables.py LINEITEM.parquet FOLDER.

delta-rs does not sync its files to disk, and it rewrites every file that a change touches.
"""
import sys
import pyarrow as pa, pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
from timing import exit_at_once, timed

rows = pq.read_table(sys.argv[1])
big, appended, small = (f"{sys.argv[2]}/delta-{name}" for name in ("big", "appended", "small"))
step = lambda name, work: timed("delta-rs", work, 1, step=name)

step("load", lambda: write_deltalake(big, rows, engine="rust"))
step("update", lambda: DeltaTable(big).update(updates={"l_shipmode": "'DRONE'"}, predicate="l_partkey % 100 = 0"))
step("delete", lambda: DeltaTable(big).delete("l_partkey % 100 = 1"))
step("update one", lambda: DeltaTable(big).update(updates={"l_shipmode": "'KITE'"}, predicate="l_orderkey = 401"))
source = rows.filter(pa.array([key % 100 == 7 for key in rows["l_suppkey"].to_pylist()]))
step("merge", lambda: DeltaTable(big).merge(source, "t.l_orderkey = s.l_orderkey and t.l_linenumber = s.l_linenumber",
     source_alias="s", target_alias="t").when_matched_update_all().when_not_matched_insert_all().execute())
step("compact changed", lambda: DeltaTable(big).optimize.compact(target_size=1 << 30))

quarter = -(-len(rows) // 4)
for i in range(4):
    write_deltalake(appended, rows.slice(i * quarter, quarter), mode="append", engine="rust")
step("compact appended", lambda: DeltaTable(appended).optimize.compact(target_size=1 << 30))

write_deltalake(small, rows.slice(0, 100), engine="rust")
table = DeltaTable(small)
step("commits", lambda: [write_deltalake(table, rows.slice(i * 100 % len(rows), 100), mode="append", engine="rust") for i in range(500)])
step("compact commits", lambda: DeltaTable(small).optimize.compact())
exit_at_once()
