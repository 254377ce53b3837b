"""A session's hold on its room or its match, which may restart or move to another process."""

from typing import Any, NamedTuple

from ....actors import Future, Message, Monitor, Ref, demonitor, monitor
from ....supervision import route


class Tether:
    """`ref` is None while the actor is being sought."""

    __slots__ = ("_monitor", "directory", "key", "ref")

    def __init__(self, directory: str, key: str) -> None:
        self.directory = directory
        self.key = key
        self.ref: Ref[Any] | None = None
        self._monitor: Monitor | None = None

    def seek(self, session: Ref[Any], introduction: Message) -> None:
        """Introduce the session to whoever has the key now, without waiting. The session gets `Sought`."""
        self.let_go()
        answer = route(self.directory, self.key, introduction)
        answer.add_done_callback(lambda _: session.send(Sought(self, answer)))

    def hold(self, ref: Ref[Any]) -> None:
        """Send requests here from now on. The session gets a `Down` if that actor dies."""
        self.ref, self._monitor = ref, monitor(ref)

    def let_go(self) -> None:
        """Stop watching the actor."""
        if self._monitor is not None:
            demonitor(self._monitor)
        self.ref = self._monitor = None

    def watches(self, watch: Monitor) -> bool:
        """Whether a `Down` with this monitor is about our actor."""
        return watch is self._monitor

    def tell(self, message: Message) -> None:
        """Send something that needs no answer, even while the actor is being sought."""
        route(self.directory, self.key, message)


class Sought(NamedTuple):
    """The outcome of a search. Without an `answer`, it is time to search again."""

    tether: Tether
    answer: Future[Any] | None
