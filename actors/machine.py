"""The actor that runs a transition table and carries out its effects."""

from collections import deque
from collections.abc import Iterable
from typing import Any, ClassVar

from .actor import Server
from .effects import (
    CancelTimer,
    EventTimeout,
    Insert,
    Postpone,
    Reenter,
    Reply,
    Send,
    SetTimer,
    StateTimeout,
    Stop,
    UpdateTimer,
)
from .errors import Refused
from .future import Future
from .lifecycle import Invoke
from .names import cast
from .scheduler import log
from .table import Step, Table
from .timers import Timer, send_after

STATE_TIMER = ":state"
EVENT_TIMER = ":event"
_REENTER = Reenter()
_LEAVING = StateTimeout(None)

Queued = tuple[Any, Future[Any] | None]  # an event, and the call that still waits on it


class Timeout:
    """A machine's timeout. One of zero length has no timer: it goes before the mailbox."""

    __slots__ = ("event", "timer")

    def __init__(self, event: Any) -> None:
        self.event = event
        self.timer: Timer | None = None


class Machine(Server):
    """Runs `table`, with each message as an event. A subclass with its own `on_start` calls this one's.

    After a change of state come the row's effects, the entry action's, inserted events, postponed events
    (oldest first), timeouts of zero length, and then the mailbox.
    """

    table: ClassVar[Table]
    given: tuple[Any, ...] = ()
    """Further arguments for every row and entry action."""

    _is_stopping = False

    def __init__(self, state: Any) -> None:
        super().__init__()
        self.state = state
        self._timeouts: dict[str, Timeout] = {}
        self._agenda: deque[Queued] | None = None  # events to handle before the mailbox
        self._postponed: list[Queued] | None = None
        self._is_firing = False

    def on_start(self) -> None:
        self._is_firing = True
        self._carry_out(self._entry_effects(self.state, self.state), None, None)
        self._work_off_agenda()

    def on_receive(self, message: Any) -> Any:
        return self.fire(message)

    def describe_state(self) -> str:
        return str(getattr(self.state, "type", ""))

    def step(self, state: Any, event: Any) -> Step[Any]:
        """Hook: the pure step. By default, the table's."""
        return self.table.step(state, event, *self.given)

    def on_step(self, old: Any, event: Any, step: Step[Any]) -> None:
        """Hook: runs once `self.state` is the new state, before the effects."""

    def on_refused(self, event: Any, refusal: Refused) -> None:
        """Hook: an event was refused and changed nothing. By default the caller gets the refusal."""
        raise refusal

    def perform(self, effect: Any) -> Any:
        """Hook: carry out an effect of your own."""
        raise TypeError(f"{type(self).__name__} has no way to perform {effect!r}")

    def fire(self, event: Any) -> Any:
        """Handle an event and all that follows from it, and return its `Reply`. From a hook, queue it."""
        if self._is_firing:
            self._plan_next([(event, None)], first=False)
            return None
        self._is_firing = True
        try:
            answer = self._handle(event, self.defer)
        except Refused:
            self._work_off_agenda()
            raise
        finally:
            self._is_firing = False
        if self._agenda is not None:
            self._work_off_agenda()
        return None if answer is _POSTPONED else answer

    def _handle(self, event: Any, take_call: Any) -> Any:
        if EVENT_TIMER in self._timeouts:
            self._cancel(EVENT_TIMER)
        old = self.state
        try:
            step = self._advance(event)
        except Refused as refusal:
            return self.on_refused(event, refusal)
        self.state = step.state
        self.on_step(old, event, step)
        return self._carry_out(step.effects, event, take_call, has_changed=type(step.state) is not type(old))

    def _advance(self, event: Any) -> Step[Any]:
        return self._transition(self.state, event)

    def _transition(self, old: Any, event: Any) -> Step[Any]:
        """The row's step, with the effects of leaving one state and entering the next."""
        step = self.step(old, event)
        if type(step.state) is not type(old):
            return Step(step.state, (_LEAVING, *step.effects, *self._entry_effects(old, step.state)))
        if _REENTER in step.effects:
            return Step(step.state, (*step.effects, *self._entry_effects(old, step.state)))
        return step

    def _entry_effects(self, old: Any, new: Any) -> list[Any]:
        effects = list(self.table.entering(old, new, *self.given))
        for effect in effects:
            if isinstance(effect, Postpone | Insert | Reenter):
                raise TypeError(f"an entry action may not {effect.type}")
        return effects

    def _carry_out(
        self, effects: Iterable[Any], event: Any, take_call: Any, *, has_changed: bool = False
    ) -> Any:
        answer = None
        inserted: list[Queued] = []
        for effect in effects:
            kind = type(effect)
            if kind not in BUILT_IN:
                self.perform(effect)
            elif kind is Send:
                cast(effect.to, effect.message)
            elif kind is Reply:
                answer = effect.value
            elif kind is Insert:
                inserted.append((effect.event, None))
            elif kind is Postpone:
                if self._postponed is None:
                    self._postponed = []
                self._postponed.append((event, take_call()))
                answer = _POSTPONED
            elif kind is Stop:
                self.exit(effect.reason)
                self._is_stopping = True
            elif kind is UpdateTimer:
                if effect.name in self._timeouts:
                    self._timeouts[effect.name].event = effect.event
            elif kind is not Reenter:
                self._set(*timer_setting(effect))
        if has_changed and self._postponed is not None:
            self._plan_next(self._postponed)
            self._postponed = None
        if inserted:
            self._plan_next(inserted)
        return answer

    def _plan_next(self, events: list[Queued], *, first: bool = True) -> None:
        if self._agenda is None:
            self._agenda = deque()
        if first:
            self._agenda.extendleft(reversed(events))
        else:
            self._agenda.extend(events)

    def _work_off_agenda(self) -> None:
        self._is_firing = True
        try:
            while not self._is_stopping and (queued := self._next_queued()):
                event, call = queued
                try:
                    answer = self._handle(event, lambda call=call: call)
                except Refused as refusal:
                    if call is None:
                        log.info("%s refused an event: %s", self, refusal)
                    else:
                        call.set_exception(refusal)
                else:
                    if call is not None and answer is not _POSTPONED:
                        call.set(answer)
        finally:
            self._agenda = None
            self._is_firing = False

    def _next_queued(self) -> Queued | None:
        if self._agenda:
            return self._agenda.popleft()
        for name, timeout in self._timeouts.items():
            if timeout.timer is None:
                return self._timeouts.pop(name).event, None
        return None

    def _set(self, name: str, seconds: float | None, event: Any) -> None:
        self._cancel(name)
        if seconds is None:
            return
        timeout = self._timeouts[name] = Timeout(event)
        if seconds > 0:
            timeout.timer = send_after(seconds, self.actor_ref, Invoke(self._expired, (name, timeout)))
        else:
            self._plan_next([])

    def _cancel(self, name: str) -> None:
        timeout = self._timeouts.pop(name, None)
        if timeout is not None and timeout.timer is not None:
            timeout.timer.cancel()

    def _expired(self, name: str, timeout: Timeout) -> None:
        # It may have been cancelled or replaced while it lay in the mailbox.
        if self._timeouts.get(name) is timeout:
            del self._timeouts[name]
            self.fire(timeout.event)


_POSTPONED = object()
TIMER_EFFECTS = frozenset({SetTimer, CancelTimer, StateTimeout, EventTimeout})
BUILT_IN = TIMER_EFFECTS | {Send, Reply, Insert, Postpone, Reenter, Stop, UpdateTimer}


def timer_setting(effect: Any) -> tuple[str, float | None, Any]:
    """Any of the timer effects as (name, seconds, event), where no seconds means to cancel."""
    if type(effect) is CancelTimer:
        return effect.name, None, None
    if type(effect) is SetTimer:
        return effect.name, effect.seconds, effect.event
    return STATE_TIMER if type(effect) is StateTimeout else EVENT_TIMER, effect.seconds, effect.event
