"""The supervisor for many children that come and go."""

from collections.abc import Collection
from typing import Any

from ..actors import Reason, Ref
from .base import START_ERRORS, BaseSupervisor
from .child import Child, Slot, stop_together
from .errors import NoSuchChild


class DynamicSupervisor(BaseSupervisor):
    """Restarts one for one, keeps no order, and stops all its children at once under a shared deadline.

    Children come by `start_child` and are known by their refs: ids are labels, and may repeat.
    Starting, restarting and removing one cost the same however many there are.
    """

    def __init__(self, *, max_restarts: int = 1, period: float = 5.0) -> None:
        super().__init__(max_restarts, period)
        self._children: dict[Slot, None] = {}

    def terminate(self, reason: Reason) -> None:
        stop_together(self._children, self._label)

    def _slots(self) -> Collection[Slot]:
        return self._children

    def _finished(self, slot: Slot) -> None:
        del self._children[slot]

    def _restart(self, slot: Slot) -> None:
        self._start_again(slot)

    def _start_child(self, child: Child) -> Ref[Any] | None:
        slot = Slot(child)
        self._children[slot] = None
        try:
            return self._start(slot)
        except START_ERRORS:
            self._finished(slot)
            raise

    def _terminate_child(self, actor: Ref[Any]) -> None:
        if actor not in self._running:
            raise NoSuchChild(f"{actor!r} is not the ref of a child")
        slot = self._release(self._running[actor])
        stop_together([slot], self._label)
        self._finished(slot)
