"""What the sessions, rooms and matches of one process share, and where they find each other."""

import itertools
import math
import secrets
from typing import Any

from gevent.lock import Semaphore

from ...actors import Future, Ref, now
from .notices import Draining
from .parties import Setup
from .settings import Settings

ROOMS = "rooms"
RELAYED = "relayed"
REFEREED = "refereed"


def directory_of(setup: Setup) -> str:
    """The name of the directory that holds this match."""
    return REFEREED if setup.pair.refereed else RELAYED


class Floor:
    """It outlives every actor's restart. Only the scheduler's thread may use it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.snapshots: dict[str, Any] = {}
        """Each match's last good state."""
        self.thinking = Semaphore()
        """Computer opponents think one at a time, so that many delay a move no longer than one does."""
        # From a random start, ids differ between processes and runs too. A room refuses the rare clash.
        self.ids = itertools.count(1000 + secrets.randbelow(10**9))
        self._sessions: set[Ref[Any]] = set()
        self._playing: set[Ref[Any]] = set()
        self._drained: Future[None] | None = None
        self._closes = 0.0

    @property
    def draining(self) -> Draining | None:
        """What to tell a player, if this process takes no new matches."""
        return None if self._drained is None else Draining(max(0, math.ceil(self._closes - now())))

    def drain(self, seconds: float, drained: "Future[None]") -> None:
        """Tell every player, and settle `drained` once none of them is in a running match."""
        self._drained, self._closes = drained, now() + seconds
        for session in self._sessions:
            session.send(self.draining)
        self._check()

    def note(self, session: Ref[Any], *, playing: bool) -> None:
        """Count a session that has logged in, or whose match has begun or ended."""
        self._sessions.add(session)
        (self._playing.add if playing else self._playing.discard)(session)
        self._check()

    def forget(self, session: Ref[Any]) -> None:
        """Stop counting a session that has ended."""
        self._sessions.discard(session)
        self._playing.discard(session)
        self._check()

    def _check(self) -> None:
        if self._drained is not None and not self._playing and not self._drained.done():
            self._drained.set(None)
