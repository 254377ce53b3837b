"""A supervisor's child that is an OS process."""

import itertools
import socket
from collections.abc import Callable, Mapping
from typing import Any

from ...actors import NOCONNECTION, SHUTDOWN, Down, Future, Reason, Ref, Server, StartFailed, monitor
from ...actors.remote import peer_named
from ..child import Child, log
from ..tree import Describe
from .connection import Connection
from .messages import Claim, Release, Started
from .spawning import Process, check_platform

START_SECONDS = 60.0

# The leases of all this process's workers. One ends when its worker is killed, so none needs a time limit.
_leases: dict[str, tuple[str, int]] = {}
_tokens = itertools.count(1)


class Worker(Server):
    """Runs `function(*args)` in a new process, starts the `Child` that it returns, and lives as long as that.

    The function must be importable, and the arguments able to travel. It gets `sockets` as a keyword, if any
    are given. `node` names the process, for `whereis("name@node")`. A process that ends, or is silent for
    `patience` seconds, is killed, and the worker exits with `noconnection`.
    """

    _has_subtree = True
    _default_shutdown = 30.0

    def __init__(
        self,
        function: Callable[..., Child],
        *args: Any,
        node: str | None = None,
        sockets: Mapping[str, socket.socket] | None = None,
        patience: float = 10.0,
    ) -> None:
        check_platform()
        super().__init__()
        self._launch = function, args, node, sockets or {}
        self._patience = patience
        self._keeper: Ref[Any] | None = None
        self._started: Future[Any] = Future()
        self._is_stopping = False

    def on_start(self) -> None:
        steward = _Steward.start_link(self._started)
        self.own(steward.shutdown)
        self._process = Process(*self._launch, steward)
        steward.send(self._process.node)
        self._connection = Connection(self._process.socket, lambda peer: None, self._lost, START_SECONDS)
        self.own(self._close)
        outcome = self._started.get()
        if isinstance(outcome, BaseException):
            raise outcome
        self._keeper = outcome
        self._connection.patience = self._patience
        monitor(outcome)

    def on_receive(self, message: Any) -> Any:
        if isinstance(message, Down):
            self.exit(message.reason)
        elif isinstance(message, Describe) and self._keeper is not None:
            self._keeper.request(message).pipe(self.defer())
        else:
            return super().on_receive(message)
        return None

    def describe_state(self) -> str:
        return f"{self._process.node}, pid {self._process.pid}"

    def terminate(self, reason: Reason) -> None:
        self._is_stopping = True
        if self._keeper is not None:
            self._keeper.shutdown(SHUTDOWN)
            self._keeper.ended().get()
        self._connection.close()
        self._process.status.get()

    def _close(self) -> None:
        self._is_stopping = True
        self._connection.close()

    def _lost(self, why: str) -> None:
        self._process.kill()
        for name in [name for name, (node, _) in _leases.items() if node == self._process.node]:
            del _leases[name]
        if not self._started.done():
            self._started.set(StartFailed(self._process.node, NOCONNECTION))
        elif not self._is_stopping:
            log.warning("Lost worker %s (pid %d): %s", self._process.node, self._process.pid, why)


class _Steward(Server):
    """Answers one worker process. It is apart from the Worker, which blocks while that starts and stops."""

    def __init__(self, started: Future[Any]) -> None:
        super().__init__()
        self._started = started
        self._node = ""

    def on_receive(self, message: str | Claim | Release | Started | BaseException) -> int | str | None:
        match message:
            case str(node):
                self._node = node
            case Claim(name) if peer_named(self._node) is not None:
                owner, token = _leases.setdefault(name, (self._node, next(_tokens)))
                return token if owner == self._node else owner
            case Release(name, token) if _leases.get(name) == (self._node, token):
                del _leases[name]
            case Started() | BaseException() if not self._started.done():
                self._started.set(message.keeper if isinstance(message, Started) else message)
        return None
