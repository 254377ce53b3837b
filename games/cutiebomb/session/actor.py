"""The actor that runs one connection."""

import logging
from functools import partial
from typing import Any

from ....actors import (
    KILLED,
    NOCONNECTION,
    NOPROC,
    NORMAL,
    SHUTDOWN,
    Data,
    Down,
    Machine,
    Ref,
    Refused,
    Step,
    StoreError,
    now,
    send_after,
    storage,
)
from ....supervision import GaveUp
from ...cutie.scenes import to_json
from .. import elements, records
from .. import requests as asks
from ..allowance import Allowance
from ..client import Client, Element, Fault
from ..deadline import Deadline
from ..floor import ROOMS, Floor, directory_of
from ..notices import Notice, RematchAgreed
from ..parties import Ending
from . import events, inputs, states
from .login import Answered, Applicant
from .table import TABLE
from .tether import Sought, Tether

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
_WAKE = "wake"
_BLAMELESS = (KILLED, NOCONNECTION, NOPROC, NORMAL, SHUTDOWN)
# What a whole room hears, or the store must read, is rationed far below the rate of frames.
_RATIONED = (asks.Invite, asks.Watch, asks.Rematch, events.FetchReplay)


class Session(Machine):
    """It reads its client's next frame only when the last has been ruled on.

    So frames take effect in order, and if the room or match dies there is at most one request to repeat.
    """

    table = TABLE

    def __init__(self, client: Client, floor: Floor) -> None:
        super().__init__(states.FlashPolicyWait())
        self._client = client
        self._floor = floor
        self._me = events.NOBODY
        self.given = (self._me,)
        self._applicant: Applicant | None = None
        self._room: Tether | None = None
        self._match: Tether | None = None
        self._pending: tuple[Tether, asks.Request] | None = None
        self._requests = 0
        self._suspect = 0  # The number of a request that was in hand when its actor crashed.
        self._chat = Allowance(rate=2, burst=10)
        self._invites = Allowance(rate=1, burst=10)

    def on_start(self) -> None:
        self.own(self._close)
        super().on_start()
        self._silence = Deadline(self.actor_ref)
        self._silence.set(self._floor.settings.login_timeout)
        self._client.open(partial(self.actor_ref.send, _WAKE))

    def on_receive(self, message: Any) -> None:
        if isinstance(message, Notice):
            # A match may still speak to a session that has left it, or repeat itself after a restart.
            current = not message.match or (self._match and self._match.key == message.match)
            if current and TABLE.allows(self.state, type(message)):
                self.fire(message)
        elif type(message) is asks.Done:
            self._on_done(message)
        elif message is self._silence:
            if self._silence.due():
                self.fire(events.IdleTimeout() if self._room else events.LoginTimeout())
        elif isinstance(message, Down):
            self._on_down(message)
        elif isinstance(message, Sought):
            self._on_sought(message)
        elif self._applicant:
            if isinstance(message, Answered):
                self._on_answered(self._applicant, message)
            elif isinstance(message, asks.Welcome):
                self._seat(
                    self._applicant, events.Connect(self._applicant.room, message.roster), message.room
                )
        elif message is _WAKE and not self._pending and self._client.has_input:
            self._read()
        if not (self._pending or self._applicant):
            if self._client.has_input:
                self.actor_ref.send(_WAKE)  # One frame a message, so that a flood waits its turn.
            elif self._client.ended:
                self.exit()

    def on_refused(self, event: Any, refusal: Refused) -> None:
        self._complain(refusal.detail or "out_of_place", refusal.reason.removeprefix("client."))

    def on_step(self, old: Any, event: Any, step: Step[Any]) -> None:
        """Keep the hold on the match in step with the state."""
        if type(old) is type(step.state) is not states.GameOver or (
            isinstance(old, states.Game) and isinstance(step.state, states.Game)
        ):
            return
        before, after = states.setup_of(old), states.setup_of(step.state)
        if self._match and not after:
            if not isinstance(event, events.MatchLost):
                knows = states.knowledge(old, self.actor_ref, self._me.player.id)
                self._match.tell(asks.Leave(knows, rematch=isinstance(event, RematchAgreed)))
            self._match.let_go()
            if self._pending and self._pending[0] is self._match:
                self._pending = None
            self._match = None
        elif after and not before:
            self._match = Tether(directory_of(after), after.id)
            self._seek(self._match)
        if self._room:
            if isinstance(old, states.Game) and old.setup.pair.refereed:
                self._room.tell(asks.MatchOver(old.setup.id))
            self._floor.note(self.actor_ref, playing=isinstance(step.state, states.Game))

    def perform(self, effect: Any) -> None:
        match effect:
            case bytes() | Element():
                self._client.write(effect)
            case events.AskMatch(wish):
                self._ask(self._match, wish)
            case events.AskRoom(wish):
                self._ask(self._room, wish)
            case events.HangUp(code, message):
                self._hang_up(code, message)
            case events.FetchReplay(match):
                self._send_replay(match)
            case asks.Withdraw() if self._room:
                self._room.tell(effect)
            case _:
                super().perform(effect)

    def _read(self) -> None:
        frame, settings = self._client.read(), self._floor.settings
        if self._room:
            self._silence.set(settings.idle_timeout)
        if isinstance(frame, Fault):
            (self._hang_up if frame.fatal else self._complain)(frame.code, frame.message)
            return
        try:
            event = inputs.translate(frame, self.state, self._me.player, settings)
            if not TABLE.allows(self.state, events.Connect if type(event) is events.Login else type(event)):
                raise Refused(f"{frame.name[:40]} is not allowed in {self.state.type}")
            if settings.rate_limited and not self._within_ration(event):
                raise Refused(f"too many of {frame.name}: this one was dropped", "too_fast")
            if type(event) is events.Login:
                self._applicant = Applicant(event, self.actor_ref, self._floor)
            else:
                self.fire(event)
        except Refused as refusal:
            self.on_refused(frame, refusal)

    def _within_ration(self, event: Data) -> bool:
        if type(event) is asks.Say and not isinstance(self.state, states.Game | states.GameOver):
            return self._chat.spend(now())
        return type(event) not in _RATIONED or self._invites.spend(now())

    def _on_answered(self, applicant: Applicant, answered: Answered) -> None:
        try:
            resumed = applicant.proceed(answered)
        except Refused as refusal:
            self._applicant = None
            self.on_refused(answered, refusal)
        except Exception as error:
            log.warning("A player could not be seated: %s", error)
            self._hang_up("unavailable", "the room cannot be reached; try again")
        else:
            if resumed:
                self._seat(applicant, resumed, None)

    def _seat(self, applicant: Applicant, event: Data, room: Ref[Any] | None) -> None:
        self._applicant, self._me, self.given = None, applicant.me, (applicant.me,)
        self._client.identify(self._me.player.id, self._me.player.name)
        self._silence.set(self._floor.settings.idle_timeout)
        self._room = Tether(ROOMS, applicant.room)
        self.fire(event)
        if room:
            self._room.hold(room)
        else:
            self._seek(self._room)
        if draining := self._floor.draining:
            self.fire(draining)

    def _ask(self, tether: Tether | None, wish: asks.Wish) -> None:
        assert tether is not None
        self._requests += 1
        self._pending = tether, asks.Request(self.actor_ref, self._requests, wish)
        if tether.ref is not None:
            tether.ref.send(self._pending[1])

    def _on_done(self, done: asks.Done) -> None:
        if self._pending and self._pending[1].number == done.number:
            self._pending = None
            if done.code:
                self._complain(done.code, done.message)

    def _on_down(self, down: Down) -> None:
        for tether in (self._room, self._match):
            if tether and tether.watches(down.monitor):
                if self._pending and self._pending[0] is tether and down.reason not in _BLAMELESS:
                    # Repeat it once. If it is what crashes the actor, more would use up the restart budget.
                    if self._suspect == self._requests:
                        self._drop_request(tether, "the server failed on this")
                    self._suspect = self._requests
                self._seek(tether)

    def _seek(self, tether: Tether) -> None:
        ref, player = self.actor_ref, self._me.player
        if tether is self._match:
            tether.seek(ref, states.knowledge(self.state, ref, player.id))
        else:
            sees = self.state.sees if isinstance(self.state, states.Listed) else ()
            draining = self._floor.draining is not None
            tether.seek(ref, asks.Rejoin(ref, player, draining, states.place_of(self.state), sees))

    def _on_sought(self, sought: Sought) -> None:
        tether = sought.tether
        if tether is not self._room and tether is not self._match:
            return
        if sought.answer is None:
            self._seek(tether)
            return
        try:
            found = sought.answer.get().to
        except Exception as error:
            # A match goes on without its room, which may be back by the time that it is needed.
            if not isinstance(error, GaveUp) or (tether is self._room and self._match):
                self._drop_request(tether, "the server cannot do that for now")
                send_after(RETRY_SECONDS, self.actor_ref, Sought(tether, None))
                return
            found = None
            if tether is self._match:
                self._bury_match()
        if found is not None:
            tether.hold(found)
            if self._pending and self._pending[0] is tether:
                found.send(self._pending[1])
        elif tether is self._match:
            self.fire(events.MatchLost())
        else:
            self._hang_up("unavailable", "the room has failed; connect again")

    def _bury_match(self) -> None:
        """It kept crashing and cannot record its own end. Both sessions do, and the first stands."""
        knows = states.knowledge(self.state, self.actor_ref, self._me.player.id)
        self._floor.snapshots.pop(knows.setup.id, None)
        storage.submit(
            records.burial(knows.setup, knows.ending or Ending("crashed"), knows.progress), patient=True
        )

    def _drop_request(self, tether: Tether, why: str) -> None:
        if self._pending and self._pending[0] is tether:
            self._pending = None
            self._complain("unavailable", why)

    def _send_replay(self, match: str) -> None:
        try:
            stored = records.load(match) if records.is_match_id(match) else None
        except StoreError as error:
            log.warning("A replay could not be read: %s", error)
            self._complain("unavailable", "that replay cannot be read")
            return
        if isinstance(stored, records.Finished):
            self._client.write(elements.teams("replay", match, stored.players, data=to_json(stored.replay)))
        else:
            self._complain("not_found", "no finished match has that id")

    def _complain(self, code: str, message: str) -> None:
        self._client.write(elements.bad(code, message, self._me.player if self._room else None))

    def _hang_up(self, code: str, message: str) -> None:
        self._complain(code, message)
        self._client.close()
        self._pending = None
        self.exit()

    def _close(self) -> None:
        self._client.close()
        self._floor.forget(self.actor_ref)
