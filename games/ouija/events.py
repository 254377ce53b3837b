"""What can happen in a channel.

Messages and commands have ids that grow with time, as Discord's do. People are named by strings.
"""

from typing import TypeAlias

from ...actors import Data, Message


class Posted(Message, frozen=True, tag="ouija.posted"):
    """A person's message that is no command. `extras` are files, stickers and the like, or an unseen edit.

    `at` is its time, by which a flood of mistakes gets one notice. Without it each gets its own.
    """

    id: int
    author: str
    text: str
    at: float | None = None
    extras: bool = False


class Command(Message, frozen=True, kw_only=True, tag="ouija.command"):
    """What commands share. A `private` one gets its answer as the reply to the call."""

    id: int
    private: bool = False
    at: float | None = None


class Start(Command, frozen=True, tag="ouija.start"):
    """Start a game: with this question, with a drawn one, or with none."""

    question: str = ""
    draw: bool = False
    manager: bool = False


class Enable(Command, frozen=True, tag="ouija.enable"):
    """Resume the paused game, or start one."""


class Disable(Command, frozen=True, tag="ouija.disable"):
    """Pause the game, and let no other start."""


class Configure(Command, frozen=True, tag="ouija.configure"):
    """Change a setting. None leaves it as it is."""

    archive: bool | None = None
    language: str | None = None


class Ask(Command, frozen=True, tag="ouija.ask"):
    """A command that only wants to be told something."""

    topic: str


Incoming: TypeAlias = Posted | Start | Enable | Disable | Configure | Ask


class Edited(Message, frozen=True, tag="ouija.edited"):
    """A message was updated, and this is its text now. A pin or a link preview is an update too."""

    id: int
    text: str


class Removed(Message, frozen=True, tag="ouija.removed"):
    """Messages were deleted, by anyone."""

    ids: tuple[int, ...]


class Ballot(Data, frozen=True, tag="ballot"):
    """One thumb on a message. `variant` tells a person's thumbs apart: skin tones, super reactions."""

    message: int
    voter: str
    up: bool
    variant: str = ""


class Voted(Message, frozen=True, tag="ouija.voted"):
    """A person gave a thumb, or took it back."""

    ballot: Ballot
    withdrawn: bool = False


class Cleared(Message, frozen=True, tag="ouija.cleared"):
    """A moderator took all reactions off a message, or with `up`, these variants of one thumb."""

    message: int
    up: bool | None = None
    variants: tuple[str, ...] = ()


class Behind(Message, frozen=True, tag="ouija.behind"):
    """Events may have been missed. Outside a game only the ids above `since`, up to `newest`, matter."""

    since: int = 0
    newest: int = 0


class Read(Data, frozen=True, tag="read"):
    """The effect that asks for the messages above `after`, and for the thumbs on any Goodbye among them.

    Only entries up to `upto` can be missed in the answer: later ones may be newer than the reading.
    A `whole` reading covers everything that matters, and any other just the vote.
    """

    after: int
    upto: int
    whole: bool


class Reread(Message, frozen=True, tag="ouija.reread"):
    """The answer to `Read`. `posts` is None where the history cannot be read."""

    asked: Read
    posts: tuple[Incoming, ...] | None = None
    ballots: tuple[Ballot, ...] = ()


class Swept(Message, frozen=True, tag="ouija.swept"):
    """The answer to `Delete`: these are deleted, or cannot be."""

    ids: tuple[int, ...]


class Noticed(Message, frozen=True, tag="ouija.noticed"):
    """The answer to a brief `Say`: the id of the notice."""

    id: int


class Gone(Message, frozen=True, tag="ouija.gone"):
    """The channel no longer exists."""


class NoticeOver(Data, frozen=True, tag="notice_over"):
    """A notice has stood long enough."""

    id: int


class RecountDue(Data, frozen=True, tag="recount_due"):
    """It is time to count the thumbs afresh."""


class TimeUp(Data, frozen=True, tag="time_up"):
    """The vote's deadline has come."""


TimerEvent: TypeAlias = NoticeOver | RecountDue | TimeUp
