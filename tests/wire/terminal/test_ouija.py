import os
import subprocess
from random import Random

import pytest

from parlour.tests.fuzzing import CASES, fuzz, garble
from parlour.tests.support import command


@pytest.fixture
def play(tmp_path):
    def run(lines, *options, status=0):
        done = subprocess.run(
            [command("parlour"), "ouija", "--data-dir", tmp_path / "data", *options],
            input=lines.encode(errors="surrogateescape"),
            capture_output=True,
            cwd=tmp_path,
            env={**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": ""},
            timeout=max(60, CASES / 100),
        )
        assert done.returncode == status, done.stderr
        assert bool(done.stderr) == bool(status), done.stderr
        return (done.stdout + done.stderr).decode()

    return run


def test_a_game_is_played_with_mistakes_a_lost_vote_and_second_thoughts(play):
    output = play(
        "start Spirits: who \x1b[31mis it?\nann: Goodbye\nann: h\nAnn: x\nbob: hello\n"
        "bob: \udcff\nnonsense\nbob: +1\n"
        "bob: o\nbob: undo\nbob: i\nann: Goodbye\nann: -1\nbob: -1\nann: Space\nbob: :\nann: Goodbye\n"
        "ann: +1\nbob: +1\nbob: undo\ncat: +1\ndan: x\nbob: +1\nhistory\nquit\nann: never read\n"
    )
    for words in ("too early", "Not twice", "Start the line", "no Goodbye", "voted down", "your own Goodbye"):
        assert output.count(words) == 1, words
    assert output.count("One character at a time") == 2
    assert output.index("Play has stopped") < output.index("Ouija says")
    result = "Question: Spirits: who \\x1b[31mis it?\nOuija says HI :\n"
    assert output.endswith(f"{result}The latest answers, newest first:\n{result}")


def test_the_first_letter_starts_a_game_which_is_there_next_time(play):
    play("ann: S\r\nbob: i\u0301\r\n")
    assert play("ann: Goodbye\nbob: +1\n", "--votes", "1", "--lang", "es").endswith("La Ouija dice SÍ\n")


def test_the_hosts_questions_are_drawn(play, tmp_path):
    (tmp_path / "mine.yml").write_text("questions:\n  - No\n")
    assert "Question: No\n" in play("ann: ouija!startq\n", "--questions", "mine.yml")


def test_a_bad_file_or_language_is_one_line(play, tmp_path):
    (tmp_path / "mine.yml").write_text("- Who?\n- Who is #1?\n")
    assert play("", "--questions", "mine.yml", status=1).startswith("Error: mine.yml, line 2: ")
    assert play("", "--lang", "xx", status=1).endswith("Give --lang one of: en, es, pt.\n")


@fuzz
def test_garbled_lines_print_no_control_character_and_leave_a_game_that_opens(play):
    dice = Random(1)
    texts = [
        "a",
        "Ñ",
        "?",
        "Space",
        "Goodbye",
        "+1",
        "+1",
        "-1",
        "undo",
        "ouija!start Who?",
        "ouija!language",
    ]
    lines = [f"{dice.choice(['ann', 'bob', 'cat'])}: {dice.choice(texts)}" for _ in range(CASES // 10)]
    output = play("".join(garble(line, dice) + "\n" for line in lines), "--votes", "1")
    assert "Ouija says" in output and "One character at a time" in output
    assert not set(output) & set("\0\r\x1b\x85\u202e")
    assert "Ouija says" in play("history\n")
