"""The signals between two nodes. A batch is a MessagePack array of them; ids are the actors' own numbers."""

from typing import Literal

import msgspec

Value = tuple[str, msgspec.Raw]  # a kind and a body, left unread until its signal is handled


class Frame(msgspec.Struct, array_like=True, gc=False):
    pass


class Deliver(Frame, tag=0):
    to: int
    value: Value


class Ask(Frame, tag=1):
    to: int
    number: int
    is_ask: bool
    value: Value


class Answer(Frame, tag=2):
    number: int
    has_failed: bool
    value: Value


class Watch(Frame, tag=3):
    """Tell me when this actor of yours dies."""

    actor: int


class Died(Frame, tag=4):
    actor: int
    reason: Value


class Link(Frame, tag=5):
    """Link the two, and watch each on behalf of the other's node."""

    yours: int
    mine: int


class Unlink(Frame, tag=6):
    yours: int
    mine: int


class Signal(Frame, tag=7):
    to: int
    verb: Literal["exit", "kill", "shutdown"]
    sender: int | None
    reason: Value


class Named(Frame, tag=8):
    name: str
    holder: int | None


class Joined(Frame, tag=9):
    group: str
    member: int
    times: int


batches = msgspec.msgpack.Decoder(
    list[Deliver | Ask | Answer | Watch | Died | Link | Unlink | Signal | Named | Joined]
)
