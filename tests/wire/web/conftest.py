import re
import subprocess

import pytest

from parlour.tests.support import command


@pytest.fixture
def cutiebomb(tmp_path):
    """Runs the command with more options, and gives its HTTP port and its XMLSocket port."""
    started = []

    def start(*options):
        arguments = ["serve", "--port", "0", "--http-port", "0", "--data-dir", tmp_path / "data", *options]
        started.append(
            subprocess.Popen([command("cutiebomb"), *arguments], stdout=subprocess.PIPE, text=True)
        )
        return [int(re.search(r"127\.0\.0\.1:(\d+)", started[-1].stdout.readline())[1]) for _ in range(2)]

    yield start
    for process in started:
        with process:
            process.kill()
