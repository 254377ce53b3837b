"""Commands: their names, who may give them, and the events that they become."""

from typing import Final

from ..wording import LANGUAGES, match_language
from .events import Ask, Configure, Disable, Enable, Start

STARTS: Final = ("start", "startwithquestion", "startq")
QUERIES: Final = ("help", "howtoplay", "info", "ping", "settings", "history")
MANAGERS_ONLY: Final = ("enable", "disable", "enable_archive", "disable_archive", "language")
NAMES: Final = (*STARTS, *QUERIES, *MANAGERS_ONLY)


def split(text: str, prefix: str) -> tuple[str, str] | None:
    """The name and argument of a command, or None if the text is none.

    Letter case is ignored, as phones capitalise the first word. A bare prefix is no command, so that
    with the prefix `!` an exclamation mark can still be played.
    """
    text = text.strip()
    if text[: len(prefix)].lower() != prefix.lower():
        return None
    words = text[len(prefix) :].split()
    return (words[0].lower(), " ".join(words[1:])) if words else None


def command(
    id: int, name: str, argument: str = "", *, manager: bool, playable: bool = True, private: bool = False
) -> Start | Enable | Disable | Configure | Ask:
    """The event for a command. One that cannot be obeyed asks for the reason why."""
    if name in MANAGERS_ONLY and not manager:
        return Ask("not_allowed", id=id, private=private)
    if name in (*STARTS, "enable") and not playable:
        return Ask("elsewhere", id=id, private=private)
    if name in STARTS:
        question = " ".join(argument.split())
        return Start(question, name != "start" and not question, manager, id=id, private=private)
    if name == "enable":
        return Enable(id=id, private=private)
    if name == "disable":
        return Disable(id=id, private=private)
    if name in ("enable_archive", "disable_archive"):
        return Configure(archive=name == "enable_archive", id=id, private=private)
    if name == "language":
        by_name = {own_name.lower(): code for code, own_name in LANGUAGES.items()}
        if code := match_language(argument) or by_name.get(argument.strip().lower()):
            return Configure(language=code, id=id, private=private)
        return Ask("languages", id=id, private=private)
    return Ask(name if name in QUERIES else "unknown", id=id, private=private)
