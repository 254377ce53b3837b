"""Time from starting `lowdie chat` to its first prompt: `python -m parlour.tests.bench.first_prompt`."""

import os
import pty
import statistics
import subprocess
import tempfile
import time

from parlour.tests.support import command

RUNS = 11


def once(in_terminal, cache):
    """Seconds on the clock to the prompt, and seconds of CPU for the whole run, exit included."""
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = pty.openpty() if in_terminal else os.pipe()
        started = time.perf_counter()
        process = subprocess.Popen(
            [command("lowdie"), "chat", "--lang", "pt", "--data-dir", folder],
            stdin=theirs if in_terminal else subprocess.PIPE,
            stdout=theirs,
            env=os.environ | {"TERM": "xterm", "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache},
        )
        os.close(theirs)
        seen = b""
        while b"sair" not in seen:
            seen += (chunk := os.read(ours, 4096))
            assert chunk, seen
        elapsed = time.perf_counter() - started
        process.terminate()
        usage = os.wait4(process.pid, 0)[2]
        os.close(ours)
        return elapsed, usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    # With bytecode, as pip installs it: the first run writes that, and is left out.
    with tempfile.TemporaryDirectory() as cache:
        for name, in_terminal in (("terminal", True), ("pipe", False)):
            runs = [once(in_terminal, cache) for _ in range(RUNS + 1)][1:]
            wall, cpu = map(statistics.median, zip(*runs, strict=True))
            print(f"{name}: {wall:.3f} s to the prompt, {cpu:.3f} s of CPU (medians of {RUNS})")
