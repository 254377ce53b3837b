"""The subtree that makes this process one of several nodes."""

import contextlib

import pykka

from ...actors import Store, call
from ...actors.remote import name_node
from ..child import Child
from ..supervisor import Supervisor


class RedisNode(Supervisor):
    """Joins this process to every other node that uses the same Redis or Valkey database.

    Start it before any `Directory`. `node` replaces the random name, and must differ among live nodes. The
    keys of a node that dies, or is paused, can be taken by others after `lease_seconds`.
    """

    def __init__(self, url: str, *, node: str | None = None, lease_seconds: float = 6.0) -> None:
        # Here, so that redis-py is loaded only by those who use it.
        from . import exchange, membership

        if node is not None:
            name_node(node)
        super().__init__(
            [
                Child("exchange", exchange.Exchange, (url, lease_seconds * 2 / 3), name=exchange.NAME),
                Child(
                    "membership",
                    membership.Membership,
                    (url, lease_seconds, exchange.NAME),
                    name=membership.NAME,
                ),
            ],
            max_restarts=10,
        )

    def on_start(self) -> None:
        from .exchange import GREETING_SECONDS, NAME, Exchange

        super().on_start()
        # A member that has just died is still listed, and will never answer.
        with contextlib.suppress(pykka.Timeout):
            call(NAME, Exchange.AWAIT_GREETINGS, GREETING_SECONDS)


def redis_store(url: str) -> Store:
    """A store in Redis or Valkey, for nodes that share their state."""
    from .store import RedisStore

    return RedisStore(url)
