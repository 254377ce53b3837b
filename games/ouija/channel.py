"""The durable actor that plays Ouija in one channel.

Put `channels(...)` in a tree, after the store, and `route(DIRECTORY, key, event)` to it. The
actor named `stage` is the place where the game is played: it is called with each `Order`.
"""

import contextlib
import functools
from typing import Any, Final

from msgspec.structs import replace

from ...actors import DurableMachine, Future, Message, Result, Step, StoreError, request, storage
from ...supervision import Child, Directory
from .effects import Announce, Effect, Order, Say
from .events import Behind, Read, Reread, TimerEvent
from .states import Idle, Playing, Rules, State, Stopped
from .tables import OUIJA

DIRECTORY: Final = "ouija"
HISTORY: Final = 10
_IN_ORDER: Final = "game"


class Look(Message, frozen=True, tag="ouija.look"):
    """Ask for the channel's state."""


def channels(rules: Rules, stage: str, keys: str) -> Child:
    """The directory of channels, as a child for a supervisor.

    Of the channels whose keys start with `keys`, it wakes those that have a timer or an effect pending.
    """
    wanted = functools.partial(OuijaChannel.stored_keys, keys, active=True)
    return Child(DIRECTORY, Directory, (OuijaChannel, rules, stage), {"wanted": wanted}, name=DIRECTORY)


def past_answers(key: str) -> list[tuple[str, str]]:
    """A channel's latest questions and answers, newest first. It waits for the store."""
    results = storage.results(_owner(key), limit=HISTORY)
    return [(result.detail["question"], result.detail["answer"]) for result in results]


def _owner(key: str) -> str:
    return f"ouija:{key}"


class OuijaChannel(DurableMachine):
    table = OUIJA
    state_type = State
    event_type = TimerEvent
    effect_type = Effect
    idle_seconds = 600

    def __init__(self, key: str, rules: Rules, stage: str) -> None:
        super().__init__(key)
        self.rules = rules
        self.stage = stage
        self._missed = True  # After a crash, the event in hand is lost. The channel itself still has it.
        self._missed_since_read = False

    def initial(self) -> State:
        return Idle()

    def on_start(self) -> None:
        super().on_start()
        with contextlib.suppress(StoreError):  # The next event meets it too, and has someone to tell.
            self._catch_up(self.load())

    def on_receive(self, message: Any) -> Any:
        if isinstance(message, Look):
            return self.load()
        try:
            if self._missed:
                self._catch_up(self.load(again=True))
            return self.fire(message)
        except StoreError:
            self._missed = self._missed_since_read = True
            raise

    def _catch_up(self, state: State) -> None:
        """Hold back what follows a lost event. Judged without it, a fair letter could be out of turn."""
        if isinstance(state, Playing | Stopped):
            self.fire(Behind())
        self._missed = False

    def step(self, state: State, event: Any) -> Step[State]:
        if isinstance(event, Reread) and self._missed_since_read:
            return Step(state, [event.asked])  # The reading may be older than the lost event.
        step = OUIJA.step(state, event, self.rules)
        effects = [replace(e, owner=_owner(self.key)) if isinstance(e, Result) else e for e in step.effects]
        return Step(step.state, effects)

    def lane(self, effect: Effect) -> str:
        # What the game says keeps its order. Nothing else holds it up: no slow deletion, pin or
        # reading, and no flood of commands.
        in_order = isinstance(effect, Announce) or (isinstance(effect, Say) and not effect.aside)
        return _IN_ORDER if in_order else effect.type

    def deliver(self, effect_id: str, effect: Effect) -> Future[Any]:
        if isinstance(effect, Read):
            self._missed_since_read = False
        settled = self.state.channel.last_result if self.lane(effect) == _IN_ORDER else 0
        return request(self.stage, Order(self.key, effect, settled))

    def describe_state(self) -> str:
        game = getattr(self.state, "game", None)
        return f"{self.state.type}, {len(game.entries)} entries" if game else super().describe_state()
