"""What all supervisors share, and the functions that ask things of one."""

import itertools
from collections.abc import Collection
from typing import Any

import msgspec

from ..actors import (
    SHUTDOWN,
    Exit,
    Ignore,
    NameTaken,
    Reason,
    Ref,
    Refused,
    Server,
    StartFailed,
    actor_statistics,
    call,
    is_clean,
    send_after,
)
from .child import Budget, Child, ChildInfo, Slot, log, report

START_ERRORS = (StartFailed, NameTaken)


class Command(msgspec.Struct, frozen=True):
    """A request to a supervisor: the method that serves it, and its argument."""

    verb: str
    argument: Any = None


class _Retry(msgspec.Struct, frozen=True, eq=False):
    slot: Slot


class BaseSupervisor(Server):
    """Decides whether a child is restarted. A subclass says how, and where its children are kept."""

    trap_exits = True
    _default_shutdown = float("inf")

    def __init__(self, max_restarts: int, period: float) -> None:
        super().__init__()
        self._budget = Budget(max_restarts, period)
        self._running: dict[Ref[Any], Slot] = {}

    def on_receive(self, message: Any) -> Any:
        if type(message) is Exit:
            # A child that we stopped ourselves is no longer listed, so its exit restarts nothing.
            slot = self._running.pop(message.actor, None) if message.actor is not None else None
            if slot is not None:
                actor, slot.actor = slot.actor, None
                self._child_ended(slot, actor, message.reason)
        elif type(message) is Command:
            serve = getattr(self, f"_{message.verb}", None)
            if serve is None:
                raise Refused(f"a {type(self).__name__} cannot {message.verb}")
            try:
                return serve(message.argument)
            except START_ERRORS as error:
                self.defer().set_exception(error)
        elif type(message) is _Retry:
            if message.slot.retry is message and (message.slot.child.backoff or self._spend(message.slot)):
                self._restart(message.slot)
        else:
            return super().on_receive(message)
        return None

    def describe_state(self) -> str:
        return f"{len(self._running)} running"

    @property
    def _label(self) -> str:
        return actor_statistics(self.actor_ref).name or f"{type(self).__name__} {self.actor_ref.address.id}"

    def _slots(self) -> Collection[Slot]:
        raise NotImplementedError

    def _restart(self, slot: Slot) -> None:
        raise NotImplementedError

    def _finished(self, slot: Slot) -> None:
        """The child has ended, and is not to be restarted."""
        raise NotImplementedError

    def _which_children(self, limit: int | None) -> tuple[int, list[ChildInfo]]:
        slots = self._slots()
        return len(slots), [slot.info() for slot in itertools.islice(slots, limit)]

    def _child_ended(self, slot: Slot, actor: Ref[Any] | None, reason: Reason) -> None:
        if not slot.needs_restart(reason):
            if not is_clean(reason):
                report(self._label, slot, actor, reason, "it is temporary, and stays down")
            self._finished(slot)
        elif slot.child.backoff is not None:
            report(self._label, slot, actor, reason, f"restarting in {self._retry(slot):g} s")
        else:
            report(self._label, slot, actor, reason, "a restart is due")
            if self._spend(slot):
                self._restart(slot)

    def _spend(self, slot: Slot) -> bool:
        if self._budget.spend():
            return True
        log.error(
            "%s: child %r needs more than %d restarts in %g s; giving up",
            *(self._label, slot.child.id, self._budget.max_restarts, self._budget.period),
        )
        self.exit(SHUTDOWN)
        return False

    def _start(self, slot: Slot) -> Ref[Any] | None:
        try:
            actor = slot.start()
        except Ignore:
            self._finished(slot)
            return None
        self._running[actor] = slot
        return actor

    def _start_again(self, slot: Slot) -> bool:
        slot.restarts += 1
        try:
            self._start(slot)
        except START_ERRORS as error:
            report(self._label, slot, None, error, f"trying again in {self._retry(slot):g} s")
            return False
        return True

    def _retry(self, slot: Slot) -> float:
        """Restart later. It goes through the mailbox even with no delay, so that a shutdown can get in."""
        slot.retry = _Retry(slot)
        if slot.child.backoff is None:
            self.actor_ref.send(slot.retry)
            return 0.0
        delay = slot.next_delay(slot.child.backoff)
        send_after(delay, self.actor_ref, slot.retry)
        return delay

    def _release(self, slot: Slot) -> Slot:
        """Stop expecting anything of a child that is about to be stopped on purpose."""
        slot.retry = None
        if slot.actor is not None:
            self._running.pop(slot.actor, None)
        return slot


def start_child(supervisor: Ref[Any] | str, child: Child) -> Ref[Any] | None:
    """Add a child and wait for its start. None means that it raised `Ignore`. A failure stores nothing."""
    if not isinstance(child, Child):
        raise TypeError(f"start_child takes a Child, not {child!r}")
    return call(supervisor, Command("start_child", child), None)  # type: ignore[no-any-return]


def terminate_child(supervisor: Ref[Any] | str, child: str | Ref[Any]) -> None:
    """Stop a child, given its id or its ref. A `Supervisor` keeps its spec, unless it is temporary."""
    call(supervisor, Command("terminate_child", child), None)


def restart_child(supervisor: Ref[Any] | str, child_id: str) -> Ref[Any] | None:
    """Start a `Supervisor`'s child that is not running."""
    return call(supervisor, Command("restart_child", child_id), None)  # type: ignore[no-any-return]


def delete_child(supervisor: Ref[Any] | str, child_id: str) -> None:
    """Forget a `Supervisor`'s child that is not running."""
    call(supervisor, Command("delete_child", child_id), None)


def which_children(supervisor: Ref[Any] | str) -> list[ChildInfo]:
    """The children of a supervisor, or a directory's actors in this process, oldest first."""
    return call(supervisor, Command("which_children"), None)[1]  # type: ignore[no-any-return]
