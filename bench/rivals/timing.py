"""How every rival reports: one JSON line for each thing timed."""
import json, os, time


def timed(rival, work, runs=5, size=None, **labels):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    print(json.dumps({"rival": rival, "seconds": min(times), "firstSeconds": times[0], "bytes": size and size(), **labels}), flush=True)


def exit_at_once():
    """delta-rs can abort while Python shuts down."""
    os._exit(0)


def drain(items):
    for _ in items:
        pass
