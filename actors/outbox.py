"""Sees a durable machine's committed effects through: in order within a lane, until each is confirmed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .errors import describe_reason
from .future import Future
from .journal import Pending
from .lifecycle import Invoke
from .ref import Ref
from .scheduler import log

if TYPE_CHECKING:
    from .durable import DurableMachine

FIRST_RETRY_SECONDS = 0.25
LONGEST_RETRY_SECONDS = 30.0


class Outbox:
    def __init__(self, machine: DurableMachine) -> None:
        self._machine = machine
        self._pending: tuple[Pending[Any], ...] = ()
        self._busy_lanes: set[str] = set()
        self._failures: dict[str, int] = {}
        self._is_due = False

    def update(self, pending: tuple[Pending[Any], ...]) -> None:
        """Note what the store now holds. The work begins right after the present handler."""
        self._pending = pending
        if pending and not self._is_due:
            self._is_due = True
            self._machine.actor_ref._push_front(Invoke(self._pump))

    def _pump(self) -> None:
        self._is_due = False
        done: dict[str, list[int]] = {}
        for pending in self._pending:
            lane = self._machine.lane(pending.effect)
            if lane not in self._busy_lanes and self._begin(lane, pending):
                done.setdefault(lane, []).append(pending.number)
        if done:
            self._confirm(
                [n for numbers in done.values() for n in numbers], None, set(done) - self._busy_lanes
            )

    def _begin(self, lane: str, pending: Pending[Any]) -> bool:
        """Start on an effect, and say whether it is done already."""
        machine = self._machine
        try:
            future = machine.perform(f"{machine._stored_key}#{pending.number}", pending.effect)
        except Exception as error:
            log.exception("%s could not perform an effect", machine._stored_key)
            future = Future()
            future.set_exception(error)
        if future is None:
            return True
        self._busy_lanes.add(lane)
        finished = Invoke(self._finished, (lane, pending.number, future))
        future.add_done_callback(lambda _: Ref._on_scheduler(machine.actor_ref._push, finished))
        return False

    def _finished(self, lane: str, number: int, future: Future[Any]) -> None:
        try:
            event = future.get()
        except Exception as error:
            failures = self._failures[lane] = self._failures.get(lane, 0) + 1
            delay = min(LONGEST_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 16))
            log.info(
                "%s tries an effect again in %g s: %s",
                self._machine._stored_key,
                delay,
                describe_reason(error),
            )
            self._machine._later(delay, self._free, {lane})
        else:
            self._failures.pop(lane, None)
            self._confirm([number], event, {lane})

    def _confirm(self, numbers: list[int], event: Any, lanes: set[str]) -> None:
        self._busy_lanes |= lanes
        if self._machine._use_up(("effect", numbers), event):
            self._free(lanes)
        else:
            self._machine._later(1.0, self._confirm, numbers, event, lanes)

    def _free(self, lanes: set[str]) -> None:
        self._busy_lanes -= lanes
        self.update(self._pending)
