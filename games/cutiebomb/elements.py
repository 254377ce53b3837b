"""The elements that the server makes. docs/protocol.md and docs/web-protocol.md describe them."""

from functools import lru_cache

from .client import Element, element
from .parties import COMPUTERS, Player, Roster, Setup

FEATURE = "cutie"
"""What a browser announces at `connect`, and the `gameTypeId` of a refereed match."""

SERVER_ONLY = frozenset({"cross-domain-policy", "loggedOn", "addUser", "disconnectUser", "addedToService"})
SERVER_ONLY |= {"terrains", "match", "matchEnded", "draining", "board", "scene", "presence"}

WHY = {
    "busy": "That player is busy.",
    "gone": "That player has left.",
    "self": "You cannot challenge yourself.",
    "timeout": "The challenge was not answered in time.",
    "incompatible": "The Flash game and the browser game cannot play each other.",
    "draining": "The server is about to stop, and starts no more matches.",
}
"""The reasons for which the server ends a challenge."""


def policy(port: int) -> Element:
    """The socket policy, which lets a SWF from anywhere reach this port."""
    allow = Element("allow-access-from", {"domain": "*", "to-ports": str(port)})
    return Element("cross-domain-policy", {}, (allow,))


def bad(code: str, message: str, me: Player) -> Element:
    return element("bad", errorcode=code, userid=me.id or "", message=message)


@lru_cache(maxsize=512)  # A whole room is told of each arrival.
def add_user(player: Player, *, browser: bool) -> Element:
    return element(
        "addUser",
        username=player.name,
        avatar=player.avatar,
        userid=player.id,
        plays=FEATURE if browser and player.browser else None,
        computer=player.computer or None,
    )


def disconnect_user(userid: int) -> Element:
    return Element("disconnectUser", {"userId": str(userid), "userid": str(userid)})


def added_to_service(me: Player) -> Element:
    return element("addedToService", username=me.name, userid=me.id)


def lobby(roster: Roster, me: Player) -> list[Element]:
    """The lobby as this player is shown it on entering."""
    players = (me, *roster.others, *(COMPUTERS.values() if me.browser else ()))
    shown = [add_user(player, browser=me.browser) for player in players]
    return shown + [match(setup) for setup in roster.matches if me.browser]


def match(setup: Setup) -> Element:
    odd, even = setup.pair.players
    return element("match", matchId=setup.id, odd=odd.name, even=even.name, computer=even.computer or None)


def teams(name: str, match_id: str, players: tuple[Player, Player], **more: object) -> Element:
    """A `board` or a `replay`."""
    odd, even = players
    return element(
        name,
        matchId=match_id,
        odd=odd.name,
        oddAvatar=odd.avatar,
        even=even.name,
        evenAvatar=even.avatar,
        computer=even.computer or None,
        **more,
    )


def challenge(
    name: str, sender: Player, to: Player, game_type: str, message: str, reason: str = ""
) -> Element:
    """An `invite`, `accept`, `decline` or `cancel`. One that the server makes has a `reason` from `WHY`."""
    return element(
        name,
        targetUserId=to.id,
        targetUserName=to.name if name == "decline" else None,
        userid=sender.id,
        username=sender.name,
        avatar=sender.avatar if name in ("invite", "accept") else None,
        gameTypeId=game_type,
        message=WHY[reason] if reason else message,
        reason=reason if reason and to.browser else None,
    )


def draining(seconds: int, me: Player) -> Element:
    """A Flash client has no element for this, so it is told in the chat."""
    if me.browser:
        return element("draining", seconds=seconds)
    text = f"The server stops within {seconds} seconds, and starts no more matches."
    return element("chat", chatMessage=text, userid=0, username="Server")
