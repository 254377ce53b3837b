"""What all commands share."""

import subprocess
import sys

import pytest

from parlour.tests.support import command


def run(*words, **options):
    return subprocess.run(
        [command(words[0]), *words[1:]], capture_output=True, text=True, timeout=60, **options
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["parlour", "ouija", "--vote-seconds", "nan"], "'nan' is not a valid number"),
        (["cutiebomb", "serve", "--drain-seconds", "inf"], "--drain-seconds"),
        (["cutiebomb", "serve", "--port", "70000"], "--port"),
        (["lowdie", "chess"], "No such command 'chess'"),
    ],
)
def test_a_wrong_option_gets_one_line_that_points_to_help(words, cause):
    done = run(*words)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert cause in line and "--help" in line


def test_options_come_from_dotenv(tmp_path):
    (tmp_path / ".env").write_text("PARLOUR_FORMAT=mermaid\n")
    assert "stateDiagram-v2" in run("parlour", "tables", "blackjack", cwd=tmp_path).stdout


def test_help_loads_no_service():
    program = """
import sys
from parlour.cli import cutiebomb
cutiebomb(["serve", "--help"], standalone_mode=False)
print(sorted({"gevent", "pykka", "msgspec", "rich", "yaml"} & set(sys.modules)))
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "--max-frame" in output and output.endswith("\n[]\n")
