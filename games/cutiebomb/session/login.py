"""Finding a new session its seat. These functions wait, which holds up only the session that calls them."""

import hashlib
import itertools
import secrets

from ....actors import Ref, Refused
from ....supervision import GaveUp, route
from .. import records
from ..floor import REFEREED, ROOMS, Floor
from ..parties import Player
from ..requests import FULL, Join, Resume, Welcome
from .events import Connect, Login, Me, Resumed

PATIENCE = 15
"""Seconds to wait for a room or match. It is long enough for a dead node's to find a new owner."""
PUBLIC_ROOM = "lobby"


def resume(login: Login, session: Ref) -> tuple[Me, Resumed] | None:
    """Take back the seat that the token names, if it is still held."""
    match, _, secret = login.resume.partition(".")
    if not (secret and records.is_match_id(match)):
        return None
    seal = _seal(secret)
    try:
        setup = route(REFEREED, match, Resume(session, seal)).get(timeout=PATIENCE)
    except GaveUp:
        return None
    if setup is None:
        return None
    return Me(next(player for player in setup.pair.players if player.seal == seal), secret), Resumed(setup)


def join(login: Login, session: Ref, floor: Floor) -> tuple[Me, Connect, Ref]:
    """Join the named room, or the first public one with a place. Raises `Refused` if a named one is full."""
    secret = secrets.token_urlsafe(18) if login.browser else ""
    later = (f"{PUBLIC_ROOM}-{number}" for number in itertools.count(2))
    room = login.room or PUBLIC_ROOM
    player = None
    while True:
        player = player or Player(
            next(floor.ids), login.name, login.avatar, login.browser, seal=_seal(secret)
        )
        answer = route(ROOMS, room, Join(session, player, floor.draining is not None)).get(timeout=PATIENCE)
        if isinstance(answer, Welcome):
            return Me(player, secret), Connect(room, answer.roster), answer.room
        if answer != FULL:
            player = None
        elif login.room:
            raise Refused("that room is full", "room_full")
        else:
            room = next(later)


def _seal(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:32] if secret else ""
