import sys
from queue import SimpleQueue
from types import SimpleNamespace

import pytest

from parlour.actors import Server
from parlour.wire.cutiebomb import rest


class Busy(Server):
    """Has mail for many passes of the scheduler, and asks for a rest with each message."""

    def __init__(self, handled):
        super().__init__()
        self.handled = handled

    def on_receive(self, left):
        rest.rest_when_idle()
        self.handled.append(left)
        if left:
            self.actor_ref.send(left - 1)


@pytest.mark.skipif(sys.platform == "win32", reason="it never rests there")
def test_the_hub_rests_only_once_the_work_is_done(monkeypatch):
    handled, rests = [], SimpleQueue()
    monkeypatch.setattr(rest, "time", SimpleNamespace(sleep=lambda _: rests.put(len(handled))))
    busy = Busy.start(handled)
    busy.send(50_000)
    assert rests.get(timeout=30) == 50_001
    busy.stop()
    assert rests.empty()
