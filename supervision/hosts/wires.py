"""Publishing and subscribing, each on a thread of its own."""

from collections.abc import Callable
from typing import Any

from gevent import monkey

from ...actors import Future, StoreError
from .client import connect, explained

MAX_UNSENT = 64 * 1024 * 1024
RECONNECT_SECONDS = 0.25
QUIET_POLLS = 20  # of half a second. A node hears its own heartbeat, so silence means a dead connection.

_start_thread = monkey.get_original("_thread", "start_new_thread")
_sleep = monkey.get_original("time", "sleep")


class Wires:
    """Carries bytes to and from other nodes' channels, in order. What cannot be sent is dropped."""

    def __init__(self, url: str, node: str, on_data: Callable[[bytes], object]) -> None:
        self._url = url
        self._client = connect(url)
        # Channels, unlike keys, are shared by all of a server's databases.
        self._prefix = f"parlour:{self._client.get_connection_kwargs().get('db', 0)}:to:"
        self._node = node
        self._on_data = on_data
        self._outgoing: Any = monkey.get_original("queue", "SimpleQueue")()
        self._queued = self._written = 0  # bytes; each is changed by one thread only
        self._is_open = True
        self.subscribed: Future[None] = Future()
        self.closed: Future[None] = Future()
        _start_thread(self._listen, ())
        _start_thread(self._publish, ())

    def send(self, node: str, data: bytes) -> bool:
        if self._queued - self._written + len(data) > MAX_UNSENT:
            return False
        self._queued += len(data)
        self._outgoing.put((self._prefix + node, data))
        return True

    def close(self) -> None:
        """Send what is queued, then stop."""
        self._is_open = False
        self._outgoing.put(None)

    def _publish(self) -> None:
        is_last = False
        while not is_last:
            items = [self._outgoing.get()]
            items += [self._outgoing.get() for _ in range(min(1000, self._outgoing.qsize()))]
            is_last = None in items
            try:
                with explained(self._url), self._client.pipeline(transaction=False) as pipeline:
                    for channel, data in filter(None, items):
                        pipeline.publish(channel, data)
                    pipeline.execute()
            except StoreError:
                pass  # the receiver sees the gap in the numbering, or the silence
            self._written += sum(len(data) for _, data in filter(None, items))
        self._client.connection_pool.disconnect(inuse_connections=False)
        self.closed.set()

    def _listen(self) -> None:
        while self._is_open:
            try:
                with explained(self._url), self._client.pubsub() as subscription:
                    subscription.subscribe(self._prefix + self._node)
                    self._relay(subscription)
            except StoreError:
                _sleep(RECONNECT_SECONDS)

    def _relay(self, subscription: Any) -> None:
        quiet = 0
        while self._is_open and quiet < QUIET_POLLS:
            message = subscription.get_message(timeout=0.5)
            quiet = 0 if message else quiet + 1
            if message and message["type"] == "message":
                self._on_data(message["data"])
            elif message and not self.subscribed.done():
                self.subscribed.set()
