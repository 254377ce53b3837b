"""Cutie Bomb's part of a process's supervision tree, and its orderly end."""

import logging
from contextlib import suppress
from typing import Any

import pykka

from ...actors import Actor, Exited, Future, Message, Ref, join, members, now
from ...supervision import Child, Directory, DynamicSupervisor, start_child
from . import records
from .client import Client
from .floor import REFEREED, RELAYED, ROOMS, Floor
from .lobby.actor import Lobby
from .match.actor import Refereed, Relayed
from .session.actor import Session

log = logging.getLogger(__name__)

SESSIONS = "sessions"


class Drain(Message, frozen=True, tag="cutiebomb.drain"):
    """Start no more matches. The answer comes when none of this process's players is in one."""

    seconds: float


class Usher(Actor):
    """Stands for its process in the group of those that make up one server."""

    def __init__(self, floor: Floor, server: str) -> None:
        super().__init__()
        self._floor = floor
        self._server = server

    def on_start(self) -> None:
        join(_group(self._server), self.actor_ref)

    def on_receive(self, message: object) -> None:
        if isinstance(message, Drain):
            self._floor.drain(message.seconds, self.defer())


def children(floor: Floor, server: str) -> list[Child]:
    """The children for a one_for_one supervisor, after the store. `server` is a name for `drain`."""
    return [
        Child(ROOMS, Directory, (Lobby, floor), name=ROOMS),
        Child(RELAYED, Directory, (Relayed, floor), name=RELAYED),
        # A match whose process has died is wanted even if no player is left, so that it gets its result.
        Child(REFEREED, Directory, (Refereed, floor), {"wanted": records.unfinished}, name=REFEREED),
        Child(SESSIONS, DynamicSupervisor, name=SESSIONS),
        Child("usher", Usher, (floor, server)),
    ]


def start_session(floor: Floor, client: Client) -> Ref[Any] | None:
    """Give a client its session, which is never restarted."""
    return start_child(SESSIONS, Child("session", Session, (client, floor), restart="temporary"))


def drain(server: str, seconds: float) -> None:
    """Tell the server's players that it will stop, and wait up to this long for their matches to finish."""
    deadline = now() + seconds
    answers: dict[Ref[Any], Future[None]] = {}
    while True:
        # Again and again, because a worker that is restarted meanwhile must hear of it too.
        for usher in members(_group(server)):
            if usher not in answers:
                answers[usher] = usher.request(Drain(max(0, deadline - now())))
        busy = [answer for answer in answers.values() if not answer.done()]
        if not busy or now() >= deadline:
            return
        with suppress(Exited, pykka.Timeout):
            busy[0].get(timeout=min(0.1, deadline - now()))


def _group(server: str) -> str:
    return f"cutiebomb.ushers.{server}"
