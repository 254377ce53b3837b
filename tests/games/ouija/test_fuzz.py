"""Garbled entries, and garbled files of questions."""

import re
import unicodedata
from random import Random

from parlour.games.ouija.characters import GOODBYE, MOST_ACCENTS, read_entry
from parlour.games.ouija.questions import BadQuestions, parse_questions
from parlour.tests.fuzzing import CASES, fuzz, garble

YAML = [*"-:#&*!|>[]{}'\"\\%?\n", "\n- ", "\n  ", "---\n", "&a ", "*a", "!!", "\\U", "\\ud83d", "\\UFFFFFFFF"]


@fuzz
def test_an_entry_is_never_more_than_one_visible_character():
    dice, taken = Random(1), 0
    for _ in range(CASES):
        text = garble(dice.choice(["", "a", "Ñ", "e\u0301", "7", "¿", "Space", "goodbye"]), dice)
        entry = read_entry(text)
        taken += entry is not None
        if entry not in (None, " ", GOODBYE):
            first, *accents = entry
            assert unicodedata.category(first)[0] in "LNPS" and len(accents) <= MOST_ACCENTS, text
            assert all(map(unicodedata.combining, accents)) and read_entry(entry) == entry, text
    assert CASES / 10 < taken < CASES / 2


@fuzz
def test_a_garbled_file_gives_questions_that_can_be_stored_or_names_a_line():
    dice, refused = Random(2), 0
    for _ in range(CASES // 5):
        text = garble('questions:\n- Who?\n- "Why \\u00e9?"\n- Spirits: me?\n- >\n  What\n  now?\n', dice)
        for _ in range(dice.randint(0, 2)):
            at = dice.randint(0, len(text))
            text = text[:at] + dice.choice(YAML) + text[at:]
        try:
            assert all(question.encode() for question in parse_questions(text)), text
        except BadQuestions as error:
            refused += 1
            assert 1 <= int(re.match(r"line (\d+): ", str(error))[1]) <= len(text.splitlines()) + 1, text
    assert CASES / 50 < refused < CASES / 5.5
