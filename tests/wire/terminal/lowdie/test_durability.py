import contextlib
import re
import resource
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from .driver import Chat, piped

BLACKJACK = ("--game", "blackjack", "--seed", "3")
HAND = "[10♦] [??]\n\nYour hand: 16\n[Q♦] [6♣]"


def games_played(folder, *options):
    line = re.search(r"Your scores\n(.*)", piped(folder, "stats\n", *options).stdout)[1]
    return sum(map(int, re.findall(r"\d+", line)))


def test_the_same_hand_and_deck_are_on_the_table_after_sigkill(tmp_path):
    with Chat(tmp_path, *BLACKJACK) as chat:
        assert HAND in chat.expect("Another card?")
        chat.process.kill()
    again = piped(tmp_path, "hit\n").stdout
    assert HAND in again
    assert "[Q♦] [6♣] [J♥]" in again
    assert games_played(tmp_path) == 1


def test_two_players_use_one_new_data_folder_at_once(tmp_path):
    def play(player):
        return piped(tmp_path, "rock\nyes\n" * 15, "--game", "rock-paper-scissors", "--player", player)

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(play, ["ann", "bob"]))
    assert [(run.returncode, run.stderr) for run in runs] == [(0, "")] * 2
    assert [games_played(tmp_path, "--player", player) for player in ("ann", "bob")] == [15, 15]


def test_a_move_on_a_screen_that_another_window_has_left_behind_is_not_made(tmp_path):
    with Chat(tmp_path, *BLACKJACK) as first, Chat(tmp_path, *BLACKJACK) as second:
        assert HAND in first.expect("Another card?")
        assert HAND in second.expect("Another card?")
        first.say("stand", "Another round?")
        told = second.say("hit", "Another round?")
        assert "another window" in told
        assert "Your hand: 16" in told
        assert "0 wins, 1 loss, 0 draws" in second.say("stats", "Another round?")


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_disk_that_takes_no_more_gets_one_line_and_loses_nothing(tmp_path):
    with Chat(tmp_path, *BLACKJACK) as chat:
        chat.expect("stats, quit\n")
        resource.prlimit(chat.process.pid, resource.RLIMIT_FSIZE, (1, 1))
        chat.say("hit", "> hit")
        status, rest = chat.finish()
    assert status == 1
    assert re.fullmatch(r"Error: .*parlour\.db.*disk is full.*", rest.strip())
    assert HAND in piped(tmp_path, "").stdout


def run_sql(statement):
    def spoil(path):
        with contextlib.closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return spoil


NEWER_RECORD = """UPDATE records SET data = CAST(json_set(CAST(data AS TEXT), '$.format', 99) AS BLOB)"""


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (run_sql("UPDATE records SET data = substr(data, 1, 40)"), "damaged"),
        (run_sql("PRAGMA user_version = 99"), "newer"),
        (run_sql(NEWER_RECORD), "newer"),
    ],
    ids=["overwritten", "truncated", "torn record", "newer file", "newer record"],
)
def test_a_damaged_or_newer_store_gets_one_line_and_is_left_as_it_was(tmp_path, spoil, cause):
    piped(tmp_path, "", *BLACKJACK)
    spoil(path := tmp_path / "parlour.db")
    before = path.read_bytes()
    run = piped(tmp_path, "hit\n")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1), run.stderr
    assert cause in run.stderr
    assert path.read_bytes() == before
