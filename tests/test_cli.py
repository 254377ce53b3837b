"""What all commands share."""

import subprocess
import sys

import pytest

from parlour.tests.support import command, environment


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


def test_a_bad_value_is_traced_to_its_variable_and_line(tmp_path):
    (tmp_path / ".env").write_text("# ours\n\nPARLOUR_PORT=80a\n")

    def said(*words, **variables):
        return run("cutiebomb", "serve", *words, cwd=tmp_path, env=environment(**variables)).stderr

    assert said().startswith("Error: .env, line 3: PARLOUR_PORT: Invalid value for '--port': '80a' is not")
    assert said(PARLOUR_PORT="x").startswith("Error: The environment: PARLOUR_PORT: Invalid value")
    assert said("--port", "x").startswith("Error: Invalid value for '--port'")


def test_a_misspelt_variable_gets_a_warning(tmp_path):
    (tmp_path / ".env").write_text("PARLOUR_MAX_CONECTIONS=5\nparlour_votes=3\nPARLOUR_PORT=1\nOTHER=1\n")
    done = run("parlour", "tables", "blackjack", cwd=tmp_path)
    assert done.returncode == 0
    assert done.stderr.splitlines() == [
        "Warning: .env, line 1: no command reads PARLOUR_MAX_CONECTIONS. "
        "The nearest is PARLOUR_MAX_CONNECTIONS.",
        "Warning: .env, line 2: no command reads parlour_votes. The nearest is PARLOUR_VOTES.",
    ]


def test_a_tilde_in_dotenv_is_the_home_folder(tmp_path):
    (tmp_path / ".env").write_text("PARLOUR_QUESTIONS=~/q.yml\nPARLOUR_DATA_DIR=~/games\n")
    (home := tmp_path / "home").mkdir()
    (home / "q.yml").write_text("- Who hid the cheese?\n")
    done = run("parlour", "ouija", input="startq\n", cwd=tmp_path, env=environment(HOME=str(home)))
    assert "Who hid the cheese?" in done.stdout
    assert (home / "games/parlour.db").is_file()


def test_help_loads_no_service():
    program = """
import sys
from parlour.cli import cutiebomb
cutiebomb(["serve", "--help"], standalone_mode=False)
print(sorted({"gevent", "pykka", "msgspec", "rich", "yaml"} & set(sys.modules)))
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "--max-frame" in output and output.endswith("\n[]\n")
