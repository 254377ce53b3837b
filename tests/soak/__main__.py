"""The chaos run: `python -m parlour.tests.soak`. docs/reliability.md has its method."""

import argparse
import concurrent.futures
import dataclasses
import math
import shutil
import sys
import tempfile
import time
from pathlib import Path

from .trial import Plan, run

FULL = {
    "cutiebomb": Plan(places=40, kills=4000, kills_a_second=40, sigkills=60),
    "lowdie": Plan(places=100, think=3, kills=3300, kills_a_second=35, sigkills=24),
    "ouija": Plan(places=100, think=1, kills=2700, kills_a_second=30, sigkills=16),
}


def trials(game, options, folder):
    """The kills on an ordinary disk, where a commit takes its time; then the shortages on a small one."""
    full = FULL[game]
    kills, sigkills = (math.ceil(count * options.scale) for count in (full.kills, full.sigkills))
    plans = {
        "kills": dataclasses.replace(full, seed=options.seed, kills=kills, sigkills=sigkills),
        "shortages": Plan(seed=options.seed, places=20, shortage=5, mount=True),
    }
    wanted = [name for name in plans if options.only in (None, name)]
    return {f"{game}, {name}": run(game, plans[name], folder / f"{game}-{name}") for name in wanted}


def show(title, ledger):
    print(f"\n== {title}")
    for name, count in sorted(ledger.figures.items()):
        print(f"{count:>9,}  {name}")
    for stage, rows in ledger.censuses.items():
        if stage == "baseline":
            print(f"\n{'at rest after':<15}", *(f"{name:>{max(len(name), 7)}}" for name in rows[0]))
        for row in rows:
            print(f"{stage:<15}", *(f"{value:>{max(len(name), 7)}}" for name, value in row.items()))
    for fault in ledger.faults[:10]:
        print(f"FAULT {fault}")
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(prog="python -m parlour.tests.soak", description="The chaos run.")
    parser.add_argument("--game", choices=FULL, action="append", help="play only this; may be repeated")
    parser.add_argument("--only", choices=["kills", "shortages"], help="run only this half")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of kills")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("it needs Linux, for /proc and prlimit")
    folder, began, ledgers = Path(tempfile.mkdtemp(prefix="soak-")), time.monotonic(), []
    games = dict.fromkeys(options.game or FULL)
    print(f"Playing {', '.join(games)} with seed {options.seed}, in {folder}", flush=True)
    with concurrent.futures.ProcessPoolExecutor(len(games)) as pool:
        for done in concurrent.futures.as_completed([pool.submit(trials, g, options, folder) for g in games]):
            for title, ledger in done.result().items():
                show(title, ledger)
                ledgers.append(ledger)
    kills, sigkills = (sum(each.figures[name] for each in ledgers) for name in ("actor kills", "SIGKILLs"))
    faults = sum(len(each.faults) for each in ledgers)
    print(f"\n{kills:,} actor kills, {sigkills} SIGKILLs, {faults} faults, {time.monotonic() - began:.0f} s")
    if faults:
        sys.exit(f"The logs and stores are kept in {folder}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
