"""What a channel remembers, and the host's settings."""

from typing import TypeAlias

import msgspec

from ...actors import Data
from .characters import read_entry
from .events import Ballot, Incoming


class Rules(msgspec.Struct, frozen=True):
    """The host's settings, given to every row."""

    questions: tuple[str, ...]
    votes: int = 2
    vote_seconds: float = 600


class Channel(Data, frozen=True, tag="channel"):
    """What outlasts a game."""

    language: str = ""
    archive: bool = False
    last_question: str = ""
    last_result: int = 0  # The id of its last message.
    # Ids up to `floor`, and those in `recent`, have been judged. The gaps let a late event in.
    floor: int = 0
    recent: tuple[int, ...] = ()
    # While the channel is catching up, what arrives live waits here, to be judged after what was missed.
    backlog: tuple[Incoming, ...] | None = None
    # Messages still to be deleted. One batch is under way at a time, so a flood is deleted in bulk.
    doomed: tuple[int, ...] = ()
    # For each kind of mistake, when it was last made.
    mistakes: dict[str, float] = {}  # noqa: RUF012 (msgspec copies it)

    def knows(self, id: int) -> bool:
        """Whether this message has been judged."""
        return id <= self.floor or id in self.recent

    @property
    def newest(self) -> int:
        """The highest id that has been judged."""
        return max((self.floor, *self.recent))


class Entry(Data, frozen=True, tag="entry"):
    """A message that stands, with its text as it was posted."""

    id: int
    author: str
    text: str


class Game(Data, frozen=True, tag="game"):
    """A game, named by the id of the command that started it. Its entries are in the order of their ids."""

    id: int
    question: str = ""
    entries: tuple[Entry, ...] = ()

    @property
    def answer(self) -> str:
        """What the entries spell."""
        return "".join(read_entry(entry.text) or "" for entry in self.entries).upper()


class Vote(Data, frozen=True, tag="vote"):
    """The thumbs on a Goodbye. `touched` voters have acted since the last recount was asked for.

    `ends` is on the clock of the messages' `at`. It sorts what was missed into during and after the vote.
    """

    goodbye: Entry
    ends: float | None = None
    ballots: tuple[Ballot, ...] = ()
    touched: tuple[str, ...] = ()

    def count(self, *, up: bool) -> int:
        """How many people are on this side. The Goodbye's author can only be against it."""
        voters = {ballot.voter for ballot in self.ballots if ballot.up == up}
        return len(voters - {self.goodbye.author} if up else voters)


class Idle(Data, frozen=True, tag="idle"):
    """No game."""

    channel: Channel = Channel()


class Disabled(Data, frozen=True, tag="disabled"):
    """A manager has stopped play. `game` waits to be resumed."""

    channel: Channel
    game: Game | None = None


class Playing(Data, frozen=True, tag="playing"):
    """The answer is being spelled."""

    channel: Channel
    game: Game


class Stopped(Data, frozen=True, tag="stopped"):
    """What the states share in which a Goodbye stands."""

    channel: Channel
    game: Game
    vote: Vote


class Voting(Stopped, frozen=True, tag="voting"):
    """The vote is open."""


class Expiring(Stopped, frozen=True, tag="expiring"):
    """Time is up, and one last count will show whether a thumb was missed."""


class Closing(Stopped, frozen=True, tag="closing"):
    """The Goodbye has passed, and the letters are being checked against the channel."""


Live: TypeAlias = Playing | Voting | Expiring | Closing
State: TypeAlias = Idle | Disabled | Live
