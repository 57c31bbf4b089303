"""How every rival reports: one JSON line for each thing timed."""
import json, os, time


def timed(rival, work, runs=5, size=None, **labels):
    best = float("inf")
    for _ in range(runs):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    print(json.dumps({"rival": rival, "seconds": best, "bytes": size and size(), **labels}), flush=True)


def exit_at_once():
    """delta-rs can abort while Python shuts down."""
    os._exit(0)


def drain(items):
    for _ in items:
        pass
