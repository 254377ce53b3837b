"""The commands that work everywhere: how they are typed, and what `help` and `stats` say."""

import unicodedata
from collections.abc import Mapping
from typing import Final, TypeAlias

from ..wording import LANGUAGES, N_, Catalogue, Words, match_language
from .bot import Bot, title_of
from .messages import Command, CommandName
from .screen import Text

CATALOGUE = Catalogue(__file__)
Scores: TypeAlias = Mapping[str, Mapping[str, int]]
"""For each game, how often it had each outcome."""

COMMANDS: Final[dict[CommandName, tuple[str, str]]] = {
    "help": (N_("help"), N_("how to play")),
    "menu": (N_("menu"), N_("pick another game; this one will wait")),
    "stats": (N_("stats"), N_("your wins, losses and draws")),
    "language": (N_("language"), N_("change the language")),
    "resign": (N_("resign"), N_("give up this game, as a loss")),
    "quit": (N_("quit"), N_("leave; your game is saved")),
}
_ALSO: Final[dict[str, CommandName]] = {"exit": "quit", "?": "help"}


def fold(text: str) -> str:
    """Text without its letter case, accents and spacing, for comparing what people type."""
    # One character at a time: given a run of accents, normalize sorts it in quadratic time.
    letters = "".join(unicodedata.normalize("NFKD", c) for c in text.casefold()).replace("-", " ")
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def command_word(name: CommandName, language: str) -> str:
    """How a command is typed in this language."""
    return CATALOGUE.words(language)(COMMANDS[name][0])


def parse_command(text: str, language: str) -> Command | None:
    """The command that this text is, in English or in this language, with or without a slash."""
    word, _space, argument = fold(text).removeprefix("/").partition(" ")
    known = {fold(command_word(name, language)): name for name in COMMANDS}
    known |= {name: name for name in COMMANDS} | _ALSO
    name = known.get(word)
    return Command(name, argument) if name and (name == "language" or not argument) else None


def parse_language(text: str) -> str | None:
    """The language with this code, locale or name."""
    return match_language(text) or {fold(name): code for code, name in LANGUAGES.items()}.get(fold(text))


def help_text(rules: str, _: Words) -> tuple[Text, ...]:
    """The rules of the game in play, if any, and then the commands."""
    lines = [f"{_(typed)}: {_(about)}" for typed, about in COMMANDS.values()]
    commands = (Text(_("You can say these at any time:"), "strong"), Text("\n".join(lines)))
    return (Text(rules), *commands) if rules else commands


def stats_text(scores: Scores, bot: Bot, _: Words) -> tuple[Text, ...]:
    """A line for each game that the player has finished."""
    lines = [
        "{}: {}, {}, {}".format(
            title_of(bot, name, _.language),
            _.plural("{n} win", "{n} wins", scores[name].get("win", 0)),
            _.plural("{n} loss", "{n} losses", scores[name].get("loss", 0)),
            _.plural("{n} draw", "{n} draws", scores[name].get("draw", 0)),
        )
        for name in dict.fromkeys([*bot.games, *scores])
        if name in scores
    ]
    if not lines:
        return (Text(_("We haven't finished a game yet.")),)
    return (Text(_("Your scores"), "strong"), Text("\n".join(lines)))
