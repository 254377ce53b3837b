"""What the table asks of the place where the game is played. Each may be carried out more than once."""

from typing import TypeAlias

from ...actors import Data, Message
from .events import Read


class Say(Message, frozen=True, tag="ouija.say"):
    """Tell the channel something, in answer to the message `cause`. A `brief` one is removed again.

    An `aside` answers a command, and has no place in the order of what the game itself says.
    """

    topic: str
    cause: int
    language: str = ""
    question: str = ""
    status: str = ""
    archive: bool = False
    brief: bool = False
    aside: bool = False


class Delete(Data, frozen=True, tag="delete"):
    """Delete these messages, and answer with `Swept`."""

    ids: tuple[int, ...]
    language: str = ""


class Retract(Data, frozen=True, tag="retract"):
    """Delete a notice of our own, which takes no permission."""

    id: int


class OfferThumbs(Data, frozen=True, tag="offer_thumbs"):
    """Put both thumbs on the Goodbye, for people to press."""

    goodbye: int
    language: str = ""


class Announce(Data, frozen=True, tag="announce"):
    """Post a game's result. A place that can pin or archive it answers with `Announced`."""

    goodbye: int
    question: str
    answer: str
    archive: bool = False
    language: str = ""


class Announced(Message, frozen=True, tag="ouija.announced"):
    """The event that answers `Announce`: the messages that hold the result, if any could be posted."""

    result: Announce
    ids: tuple[int, ...]


class Keep(Data, frozen=True, tag="keep"):
    """Pin these messages, or archive their result."""

    result: Announce
    ids: tuple[int, ...]


Effect: TypeAlias = Say | Delete | Retract | OfferThumbs | Announce | Keep | Read


class Order(Message, frozen=True, tag="ouija.order"):
    """An effect on its way to the actor that carries it out, whose reply is an event or None.

    Our messages up to the id `settled` belong to earlier games, however alike they read.
    """

    channel: str
    effect: Effect
    settled: int = 0
