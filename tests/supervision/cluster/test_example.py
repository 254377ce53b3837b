import subprocess
import sys

from parlour.tests.support import ROOT


def test_the_primes_example_counts_right_through_a_kill():
    run = subprocess.run([sys.executable, ROOT / "docs/examples/primes.py"], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "33860 primes below 400000\n"), run.stderr
