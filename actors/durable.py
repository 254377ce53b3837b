"""A machine whose every step is committed before anyone sees it."""

from collections import deque
from typing import Any, ClassVar

from msgspec.structs import replace

from . import journal, storage
from .clock import now, wall_time
from .effects import Insert, Postpone, UpdateTimer
from .errors import SHUTDOWN, Conflict, Refused, StoreError, StoreUnavailable
from .journal import Deadline, Journal, Pending
from .lifecycle import Invoke
from .machine import BUILT_IN, EVENT_TIMER, TIMER_EFFECTS, Machine, Timeout, timer_setting
from .outbox import Outbox
from .scheduler import log
from .store import Result, Write
from .table import Step
from .timers import send_after

CONFLICT_ATTEMPTS = 20


class DurableMachine(Machine):
    """Runs a table for one key, and survives its process.

    One transaction holds the new state, the input's id, any `Result`, the timers as wall-clock deadlines,
    and your effects. Those go to `perform` afterwards, again and again until it confirms them.
    """

    state_type: ClassVar[Any]
    event_type: ClassVar[Any] = Any
    """What timers may carry."""
    effect_type: ClassVar[Any] = Any
    format: ClassVar[int] = 1
    """Raise it, and write `migrate`, when stored data would no longer fit the three types."""
    namespace: ClassVar[str | None] = None
    """What keys are prefixed with in the store; by default the table's name."""
    idle_seconds: ClassVar[float | None] = 300
    """How long it stays loaded with no event, timer or pending effect."""
    remembered_inputs: ClassVar[int] = 200

    _harmless = (Refused, StoreError)

    def __init__(self, key: str) -> None:
        super().__init__(None)
        self.key = key
        self._journal: Journal[Any, Any, Any] | None = None
        self._version = 0
        self._cause: tuple[str, Any] | None = None  # the timer or effects that the event in hand uses up
        self._outbox = Outbox(self)
        self._last_event = now()

    def initial(self) -> Any:
        """Hook: the state of a key that has never been stored. No entry action runs for it."""
        raise NotImplementedError

    def input_id(self, event: Any) -> str | None:
        """Hook: an id by which a repeated input is known. A repeat changes nothing, and is answered None."""
        return None

    def lane(self, effect: Any) -> str:
        """Hook: effects in a lane are performed in order, one at a time. No lane waits for another."""
        return ""

    def perform(self, effect_id: str, effect: Any) -> Any:  # type: ignore[override]
        """Hook: carry out a committed effect, whose id is the same on each attempt.

        Return None when it is done, or a `Future` that confirms it. A value other than None in that future
        is fired as an event, in the same commit. A failure is tried again, with back-off, without end.
        """
        return super().perform(effect)

    def is_active(self, state: Any) -> bool:
        """Hook: whether `stored_keys(active=True)` should list this state even with no timer or effect."""
        return False

    def migrate(self, format: int, data: dict[str, Any]) -> dict[str, Any]:
        """Hook: bring a record (plain JSON, with "state", "timers" and "outbox") to the next format."""
        raise StoreError(
            f"{self._stored_key} has format {format}, which {type(self).__name__} cannot migrate."
        )

    @classmethod
    def stored_keys(cls, prefix: str = "", *, active: bool = False) -> list[str]:
        """The stored keys; with `active`, those to start after a restart."""
        return [key.removeprefix(cls._prefix()) for key in storage.keys(cls._prefix() + prefix, active)]

    @classmethod
    def _prefix(cls) -> str:
        return f"{cls.namespace or cls.table.name}/"

    @property
    def _stored_key(self) -> str:
        return self._prefix() + self.key

    @property
    def _types(self) -> tuple[Any, Any, Any]:
        return self.state_type, self.event_type, self.effect_type

    def on_start(self) -> None:
        self._check_idle()
        self._wake()

    def load(self, *, again: bool = False) -> Any:
        """The state, read from the store if it has not been. `again` picks up another process's writes."""
        if self._journal is None or again:
            record = storage.load(self._stored_key)
            if record is None:
                self._adopt(Journal(self.format, self.initial()), 0)
            elif self._journal is None or record.version != self._version:
                stored = journal.read(self._stored_key, record.data, self.format, self._types, self.migrate)
                self._adopt(stored, record.version)
        return self.state

    def fire(self, event: Any) -> Any:
        """Handle an event, and return once it is committed. On `StoreError` nothing has changed."""
        self._last_event = now()
        self.load()
        return super().fire(event)

    def _wake(self) -> None:
        try:
            self.load()
        except StoreUnavailable:
            self._later(storage.RETRY_SECONDS, self._wake)
        except StoreError as error:
            log.debug("%s", error)  # each event will get the same error, and has someone to tell

    def _advance(self, event: Any) -> Step[Any]:
        input_id = self.input_id(event)
        for _ in range(CONFLICT_ATTEMPTS):
            before = self._base()
            if before is None or (input_id is not None and input_id in before.inputs):
                return Step(self.state)
            after, results, immediate = self._draft(before, event)
            if input_id is not None:
                after = replace(after, inputs=(*after.inputs, input_id)[-self.remembered_inputs :])
            if self._commit(after, results):
                self._cause = None
                return Step(after.state, immediate)
        raise StoreUnavailable(f"{self._stored_key} keeps being changed by another process. Try again.")

    def _base(self) -> Journal[Any, Any, Any] | None:
        """The journal less the cause of the event in hand; None if another process has dealt with that."""
        assert self._journal is not None
        stored = self._journal
        if self._cause is None:
            return stored
        kind, which = self._cause
        if kind == "timer":
            name, deadline = which
            if name not in stored.timers or stored.timers[name].at != deadline:
                return None
            return replace(stored, timers={n: d for n, d in stored.timers.items() if n != name})
        outbox = tuple(pending for pending in stored.outbox if pending.number not in which)
        return replace(stored, outbox=outbox) if len(outbox) < len(stored.outbox) else None

    def _draft(
        self, before: Journal[Any, Any, Any], event: Any
    ) -> tuple[Journal[Any, Any, Any], list[Result], list[Any]]:
        """The journal after an event and those it inserts, the results, and the effects not stored."""
        state, timers, outbox, count = before.state, dict(before.timers), list(before.outbox), before.effects
        results: list[Result] = []
        immediate: list[Any] = []
        events = deque([event])
        while events:
            timers.pop(EVENT_TIMER, None)
            step = self._transition(state, events.popleft())
            state = step.state
            events.extendleft(reversed([e.event for e in step.effects if type(e) is Insert]))
            for effect in step.effects:
                kind = type(effect)
                if kind in TIMER_EFFECTS:
                    name, seconds, carried = timer_setting(effect)
                    timers.pop(name, None)
                    if seconds is not None:
                        timers[name] = Deadline(wall_time() + seconds, carried)
                elif kind is UpdateTimer:
                    if effect.name in timers:
                        timers[effect.name] = Deadline(timers[effect.name].at, effect.event)
                elif kind is Postpone:
                    raise TypeError("a durable machine cannot postpone: keep the event in its state")
                elif kind is Result:
                    results.append(effect)
                elif kind not in BUILT_IN:
                    outbox.append(Pending(count, effect))
                    count += 1
                elif kind is not Insert:
                    immediate.append(effect)
        return (
            replace(before, state=state, timers=timers, outbox=tuple(outbox), effects=count),
            results,
            immediate,
        )

    def _commit(self, after: Journal[Any, Any, Any], results: list[Result]) -> bool:
        """Store the journal. If another process got there first, take its version and return False."""
        if after == self._journal and not results:
            return True
        active = bool(after.timers or after.outbox) or self.is_active(after.state)
        data = journal.write(after, self._types)
        try:
            version = storage.commit(Write(self._stored_key, data, self._version, active, results))
        except Conflict as conflict:
            known = self._version
            self.load(again=True)
            if self._version == known:
                self.exit((SHUTDOWN, "lease lost"))
                raise StoreUnavailable(
                    f"{self._stored_key} has moved to another node. Try again."
                ) from conflict
            return False
        self._adopt(after, version)
        return True

    def _adopt(self, stored: Journal[Any, Any, Any], version: int) -> None:
        """Make the running machine match what is stored."""
        self._journal, self._version, self.state = stored, version, stored.state
        for name in [name for name, t in self._timeouts.items() if t.event != stored.timers.get(name)]:
            self._cancel(name)
        for name, deadline in stored.timers.items():
            if name not in self._timeouts:
                self._arm(name, deadline, max(0.0, deadline.at - wall_time()))
        self._outbox.update(stored.outbox)

    def _arm(self, name: str, deadline: Deadline[Any], seconds: float) -> None:
        timeout = self._timeouts[name] = Timeout(deadline)
        timeout.timer = send_after(seconds, self.actor_ref, Invoke(self._expired, (name, timeout)))

    def _expired(self, name: str, timeout: Timeout) -> None:
        if self._timeouts.get(name) is timeout:
            del self._timeouts[name]
            if not self._use_up(("timer", (name, timeout.event.at)), timeout.event.event):
                self._arm(name, timeout.event, storage.RETRY_SECONDS)

    def _use_up(self, cause: tuple[str, Any], event: Any) -> bool:
        """Drop a timer or effects from the journal, in one commit with the event that they led to."""
        self._cause = cause
        try:
            try:
                if event is not None:
                    self.fire(event)
            except Refused as refusal:
                log.info("%s refused an event: %s", self, refusal)
            while self._cause is not None and (rest := self._base()) is not None:
                self._commit(rest, [])
        except StoreError as error:
            log.warning("%s will try again. %s", self._stored_key, error)
            return False
        finally:
            self._cause = None
        return True

    def _later(self, seconds: float, function: Any, *args: Any) -> None:
        send_after(seconds, self.actor_ref, Invoke(function, args))

    def _check_idle(self) -> None:
        if self.idle_seconds is None:
            return
        left = self._last_event + self.idle_seconds - now()
        if left > 0 or (self._journal is not None and (self._journal.timers or self._journal.outbox)):
            self._later(left if left > 0 else self.idle_seconds, self._check_idle)
        else:
            self.exit()
