"""For the seeded tests of bad input. `pytest -m fuzz` runs them, and PARLOUR_FUZZ_CASES lengthens them."""

import os

import pytest

CASES = int(os.environ.get("PARLOUR_FUZZ_CASES", 5000))
"""For the cheapest parsers. A test whose cases cost more takes a share of this."""

# What int(), str.lower(), normalization, formats, markup and terminals trip on.
AWKWARD = [
    *"0-+_ ,:/?!.\t\r\0\x1b\x85\xa0\xad²½①٣２İßǅﬃ\u0301\u0345\u200b\u2028\u202e\ufe0f\ufeff👍",
    *("{", "{0}", "%s", "<b>", "`", "@everyone", "-1", "1e3", "9" * 19, "9" * 20, "9" * 5000, "\u0301" * 9),
]


def fuzz(test):
    """Marks a fuzz test, and gives it time in line with its cases."""
    return pytest.mark.fuzz(pytest.mark.timeout(max(120, CASES / 40))(test))


def garble(text, dice):
    """The text as it is, or with a few cuts and insertions."""
    for _ in range(dice.choice([0, 1, 1, 2, 3])):
        at = dice.randint(0, len(text))
        anything = chr(dice.choice([dice.randrange(0x300), dice.randrange(0xD800)]))
        text = (
            text[:at]
            + dice.choice(["", anything, *dice.sample(AWKWARD, 2)])
            + text[at + dice.randint(0, 2) :]
        )
    return text
