"""`parlour ouija`: the same table and actor as on Discord, with one keyboard for a channel."""

import contextlib
import io
import re
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Final

from ...actors import Message, Refused, Server, call
from ...games.ouija import commands
from ...games.ouija.channel import DIRECTORY, Look, channels, past_answers
from ...games.ouija.characters import GOODBYE, read_entry
from ...games.ouija.effects import Announce, Delete, Order, Say
from ...games.ouija.events import Ballot, Configure, Posted, Read, Removed, Reread, Start, Swept, Voted
from ...games.ouija.states import Disabled, Idle, Playing, Rules, State, Stopped
from ...games.ouija.steps import standing
from ...games.ouija.words import Voice
from ...games.wording import LANGUAGES, N_, Catalogue, match_language, system_language
from ...supervision import Child, route
from ..errors import SetupError
from ..operations.run import local_tree
from ..questions import read_questions
from ..text import printable

CATALOGUE = Catalogue(__file__)
KEY: Final = "terminal"
SCREEN: Final = "screen"
PREFIX: Final = "ouija!"
THUMBS: Final = {"+1": True, "👍": True, "-1": False, "👎": False}
HELP: Final = (
    N_("Take turns, and start each line with your name:"),
    N_("  ann: H          one character, Space or Goodbye"),
    N_("  bob: +1         a vote for the Goodbye, or -1 against it"),
    N_("  bob: undo       take back your vote, or else your last entry"),
    N_("Commands: start [question], startq, howtoplay, history, language, help, quit"),
)


def play(
    *, questions: Path | None, votes: int, vote_seconds: float, lang: str | None, data_dir: Path | None
) -> None:
    """Play until the input ends. The game is kept for the next time."""
    language = match_language(lang) if lang else system_language()
    if language is None:
        raise SetupError(
            f"Ouija does not speak {printable(str(lang))}. Give --lang one of: {', '.join(LANGUAGES)}."
        )
    voice = Voice(Rules(read_questions(questions), votes, vote_seconds), prefix="")
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    children = [
        Child(SCREEN, Screen, args=(voice, language), name=SCREEN),
        channels(voice.rules, SCREEN, KEY),
    ]
    with contextlib.suppress(KeyboardInterrupt), local_tree(children, data_dir):
        keyboard = Keyboard(language)
        keyboard.greet(insist=bool(lang))
        for line in _lines():
            if line.lower() in ("quit", "exit"):
                break
            keyboard.take(line)


def _lines() -> Iterator[str]:
    prompt = "> " if sys.stdin.isatty() and sys.stdout.isatty() else ""
    with contextlib.suppress(EOFError):
        while True:
            if line := input(prompt).removeprefix("\ufeff").strip():
                yield line


def _show(lines: Iterable[str]) -> None:
    print("\n".join(map(printable, lines)), flush=True)


class Screen(Server):
    """Carries out the game's effects by printing. Any other message gets the number of orders so far."""

    def __init__(self, voice: Voice, language: str) -> None:
        super().__init__()
        self._voice = voice
        self._language = language
        self._orders = 0

    def on_receive(self, message: Any) -> Any:
        if not isinstance(message, Order):
            return self._orders
        self._orders += 1
        effect = message.effect
        with contextlib.suppress(BrokenPipeError):  # The main thread meets it too, and leaves.
            match effect:
                case Read():
                    return Reread(effect)  # A keyboard has no history, and misses nothing.
                case Delete():
                    return Swept(effect.ids)
                case Say(topic="history"):
                    _show(self._voice.history(past_answers(KEY), effect.language or self._language))
                case Say():
                    _show(self._voice.say(effect, effect.language or self._language))
                case Announce():
                    _show(
                        self._voice.result(effect.question, effect.answer, effect.language or self._language)
                    )
        return None


class Keyboard:
    """Turns lines into events. It waits for all that follows from one before it takes the next."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._state = self._settle()

    def greet(self, *, insist: bool) -> None:
        """Say how to play, and where a stored game stands. With `insist` our language beats a stored one."""
        if insist and self._state.channel.language not in ("", self._language):
            self._send(Configure(language=self._language, id=self._next_id(), private=True))
        self._say(*HELP)
        if isinstance(self._state, Playing | Stopped):
            if self._state.game.question:
                self._say(N_("Question: {question}"), question=self._state.game.question)
            self._show_board()

    def take(self, line: str) -> None:
        """Act on one line."""
        bare = line.split()[0].lower() in commands.NAMES
        found = None if bare or commands.split(line, PREFIX) else re.fullmatch(r"([^:]+):(.*)", line)
        name, text = (found[1].strip().casefold(), found[2].strip()) if found else ("", line)
        self._state = self._settle()  # A vote may have run out since the last line.
        before = self._board()
        if given := commands.split(PREFIX + text if bare else text, PREFIX):
            self._command(*given)
        elif not name:
            self._say(N_("Start the line with your name, as in ann: H. Or type help."))
        elif text in THUMBS:
            self._vote(name, THUMBS[text])
        elif text.lower() == "undo":
            self._undo(name)
        else:
            self._post(name, text)
        if self._board() != before:
            self._show_board()

    def _command(self, name: str, argument: str) -> None:
        if name == "help":
            self._say(*HELP)
        else:
            self._send(commands.command(self._next_id(), name, argument, manager=True))

    def _post(self, name: str, text: str) -> None:
        if isinstance(self._state, Idle) and read_entry(text) not in (None, GOODBYE):
            self._send(Start(id=self._next_id()))
        if isinstance(self._state, Idle | Disabled):
            self._say(N_("No game is under way. Type start or startq."))
        else:
            self._send(Posted(self._next_id(), name, text))

    def _vote(self, name: str, up: bool) -> None:
        if not isinstance(self._state, Stopped):
            self._say(N_("There is no Goodbye to vote on."))
            return
        goodbye = self._state.vote.goodbye
        if up and name == goodbye.author:
            self._say(N_("You cannot vote for your own Goodbye."))
        else:
            self._send(Voted(Ballot(goodbye.id, name, up)))

    def _undo(self, name: str) -> None:
        state = self._state
        ballots = [b for b in state.vote.ballots if b.voter == name] if isinstance(state, Stopped) else []
        entries = (
            [e for e in standing(state) if e.author == name] if isinstance(state, Playing | Stopped) else []
        )
        if ballots or entries:
            self._send(Voted(ballots[-1], withdrawn=True) if ballots else Removed((entries[-1].id,)))
        else:
            self._say(N_("You have nothing to take back."))

    def _board(self) -> str:
        state = self._state
        if not isinstance(state, Playing | Stopped):
            return ""
        if isinstance(state, Playing):
            return f"  {state.game.answer}_"
        return f"  {state.game.answer}   +1: {state.vote.count(up=True)}   -1: {state.vote.count(up=False)}"

    def _show_board(self) -> None:
        if board := self._board():
            _show([board])

    def _say(self, *messages: str, **values: str) -> None:
        _ = CATALOGUE.words(self._state.channel.language or self._language)
        _show(_(message, **values) for message in messages)

    def _next_id(self) -> int:
        return max(time.time_ns() // 1000, self._state.channel.newest + 1)

    def _send(self, event: Message) -> None:
        with contextlib.suppress(Refused):  # A vote's time ran out just now, and the screen has said so.
            route(DIRECTORY, KEY, event).get()
        self._state = self._settle()

    def _settle(self) -> State:
        """The state, once a round trip through the game and the screen has led to no new order."""
        orders = None
        while True:
            state: State = route(DIRECTORY, KEY, Look()).get()
            orders, before = call(SCREEN, "count", None), orders
            if orders == before:
                return state
