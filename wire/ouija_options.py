"""Turns the options that both Ouija commands share into the table's settings."""

from pathlib import Path

from ..games.ouija.questions import BadQuestions, our_questions, parse_questions
from ..games.ouija.states import Rules
from .errors import SetupError
from .textfile import read_text


def read_rules(questions: Path | None, votes: int, vote_seconds: float) -> Rules:
    """The settings, with the host's questions if there is a file of them."""
    try:
        drawn = our_questions() if questions is None else parse_questions(read_text(questions))
    except BadQuestions as error:
        raise SetupError(f"{questions}, {error}") from None
    return Rules(drawn, votes, vote_seconds)
