"""What the Python sides share."""

import json
import random
import re
import socket
import sys
import time
from pathlib import Path

RING = 1000
BATCH = 1000
"""Messages sent to another process before the sender waits to hear that they all came."""
PATIENCE = 300


def main(*works):
    """Run `python -m SIDE WORK ARGUMENT...`."""
    work = {work.__name__: work for work in works}[sys.argv[1]]
    print(json.dumps(work(*(int(word) if word.isdigit() else word for word in sys.argv[2:]))), flush=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def check(found, expected):
    if found != expected:
        raise AssertionError(f"expected {expected!r:.200}, found {found!r:.200}")


def rate(count, work):
    """Do `work(count)` after a tenth as much for warming up, and give the count per second."""
    work(count // 10)
    start = time.perf_counter()
    work(count)
    return count / (time.perf_counter() - start)


def resident(pid="self"):
    """Bytes of memory."""
    return 1024 * int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def start_and_stop(count, start, stop):
    """The rates of `start(count)`, which gives a list, and of `stop` with that list shuffled."""
    for size in (count // 10, count):
        began = time.perf_counter()
        actors = start(size)
        starting = time.perf_counter() - began
        random.Random(0).shuffle(actors)
        began = time.perf_counter()
        stop(actors)
        del actors
        stopping = time.perf_counter() - began
    return {"starts": count / starting, "stops": count / stopping}
