"""`make bench`: Parlour and its peers in turn, on the same work."""

import json
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import click

from . import peers
from .rows import OURS, ROWS
from .verdicts import table, verdict

RUN_SECONDS = 300


class Failed(Exception):
    pass


def run_once(side):
    """The figures from one fresh process."""
    command = peers.command(*side)
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "output"), "w+") as output:
        process = subprocess.Popen(
            list(map(str, command.arguments)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=folder,
            env=os.environ | {"TMPDIR": folder} | (command.environment or {}),
            start_new_session=True,
        )
        try:
            process.wait(RUN_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failed(f"no result in {RUN_SECONDS} s") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # Its servers and workers too.
            process.wait()
        output.seek(0)
        printed = output.read()
    if process.returncode or not (figures := re.findall(r'^\{".*\}$', printed, re.MULTILINE)):
        raise Failed(f"exit status {process.returncode}\n{printed[-2000:]}")
    return json.loads(figures[-1])


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    return f"{model[1] if model else platform.machine()}, {cores} cores, load average {load:.1f}"


@click.command(epilog=f"The rows: {', '.join(ROWS)}.")
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROWS]...")
@click.option("--runs", help="Runs of each side.", type=click.IntRange(1, 100), default=3, show_default=True)
@click.option("--no-peers", help="Run Parlour alone, as when tuning it.", is_flag=True)
def main(rows, runs, no_peers):
    """Measure ROWS, or all of them. Exits with 1 if a run fails or a "must" is missed."""
    if sys.platform != "linux":
        raise click.ClickException("The benchmarks read /proc, so they need Linux.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the run in hand is ended too.
    rows = {name: ROWS[name] for name in rows or ROWS}
    programs = {side.program for row in rows.values() for side in row.sides.values()}
    versions = {}
    for program in sorted(programs & set(OURS) if no_peers else programs):
        try:
            versions[program] = peers.prepare(program)
        except peers.Missing as error:
            click.echo(f"Left out: {error}")
    click.echo(f"{machine()}\n{', '.join(sorted(set(versions.values())))}")
    click.echo(f"Medians of {runs} (least to most) [the first line's figure as a multiple of this one]")

    results, failed, missed = defaultdict(list), set(), []
    for name, row in rows.items():
        click.echo(f"\n{name}: {row.title}")
        sides = {label: side for label, side in row.sides.items() if side.program in versions}
        # In turn, so that a change in the machine's mood falls on every side alike.
        for run in range(runs):
            for label, side in sides.items():
                if len(results[side]) == run and side not in failed:
                    try:
                        results[side].append(run_once(side))
                    except Failed as error:
                        failed.add(side)
                        click.echo(f"  {label} FAILED: {error}")
        found = {label: results[side] for label, side in sides.items() if side not in failed}
        verdicts = [verdict(row, target, found) for target in row.targets]
        for line in table(row, found) + [f"> {text}" for text, _ in verdicts]:
            click.echo(f"  {line}")
        if any(is_missed for _, is_missed in verdicts):
            missed.append(name)
    if missed:
        click.echo(f'\nA "must" was missed in: {", ".join(missed)}')
    sys.exit(bool(missed or failed))


if __name__ == "__main__":
    main(prog_name="python -m parlour.tests.bench")
