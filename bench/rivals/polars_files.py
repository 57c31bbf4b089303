"""Times Polars on Parquet, with the arguments of files.py."""
import os, sys
action, path, os.environ["POLARS_MAX_THREADS"] = sys.argv[1:4]
import polars
from timing import timed

if action == "read":
    timed("Polars", lambda: polars.read_parquet(path))
else:
    frame, out = polars.concat([polars.read_ipc(open(path, "rb"))] * int(sys.argv[5]), rechunk=False), sys.argv[4]
    timed("Polars", lambda: frame.write_parquet(out, compression="snappy"), 2, lambda: os.path.getsize(out))
