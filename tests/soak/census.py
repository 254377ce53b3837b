"""What a service holds at rest, and whether that is more than it held at first."""

import time

from . import system

EXACT = ("actors", "timers", "ties", "descriptors")
ALLOWED = {
    "actor objects": lambda before: before + 5,
    "greenlets": lambda before: before + 16 + 30,  # Spare runners, and three for each pooled thread.
    "event loops": lambda before: before + 1,
    "blocks": lambda before: before * 1.1,
    "resident KiB": lambda before: before * 1.25,
}
PASSING = {"Session", "Lobby", "Relayed", "Refereed"}
SETTLING_SECONDS = 0.3


def _counts(crowd, pid):
    pooled = system.peer_ports(pid).count(crowd.pooled_port)
    descriptors = len(system.descriptors(pid)) - pooled
    return crowd.service.ask(pid, "counts") | {"descriptors": descriptors, "pooled": pooled}


def _take(crowd, is_settled, seconds):
    """A row for each process, oldest first, once `is_settled(counts)` or after so many seconds."""
    service, deadline = crowd.service, time.monotonic() + seconds
    while True:
        counts = [_counts(crowd, pid) for pid in service.pids]
        if is_settled(counts) or time.monotonic() > deadline:
            break
        time.sleep(SETTLING_SECONDS)
    return [
        {"pid": pid, **row, **service.ask(pid, "heap"), "resident KiB": system.resident_kib(pid)}
        for pid, row in zip(service.pids, counts, strict=True)
    ]


def baseline(crowd):
    """The census once nobody plays and nothing changes."""
    service, seen = crowd.service, []

    def is_settled(counts):
        seen.append([[row[name] for name in EXACT] for row in counts])
        empty = not any(PASSING & set(service.ask(pid, "kinds")) for pid in service.pids)
        return empty and seen[-3:] == [seen[-1]] * 3

    return _take(crowd, is_settled, crowd.plan.patience)


def compare(crowd, before):
    """Take a census, and note whatever stays above the baseline as a fault."""

    pool = {"pooled": 2 * crowd.plan.places + 10}
    limits = [
        {n: old[n] for n in EXACT} | {n: f(old[n]) for n, f in ALLOWED.items()} | pool for old in before
    ]

    def is_settled(counts):
        return all(row[name] <= most[name] for row, most in zip(counts, limits, strict=True) for name in row)

    after = _take(crowd, is_settled, crowd.plan.settling)
    for row, old, most in zip(after, before, limits, strict=True):
        for name in (name for name in most if row[name] > most[name]):
            holds = crowd.service.ask(row["pid"], "kinds")
            crowd.ledger.fault("leak", f"{name} went from {old[name]} to {row[name]}, with {holds}")
    return after
