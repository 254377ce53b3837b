"""How a pair is formed and broken up. The room's rows are made of these."""

from .. import notices
from ..elements import FEATURE
from ..parties import Pair, Place, Player
from ..settings import Settings
from .draft import LOBBY, Draft, Member


def obstacle(draft: Draft, sender: Member, target: Player | None, game_type: str) -> str:
    """Why this challenge cannot be made, as a key of `elements.WHY`, or an empty string."""
    if target is None:
        return "gone"
    member = draft.members.get(target.id)
    if member is sender:
        return "self"
    if sender.draining or (member and member.draining):
        return "draining"
    if target.browser != sender.player.browser or (target.browser and game_type != FEATURE):
        return "incompatible"
    return "busy" if member and member.place.kind != "lobby" else ""


def choose_terrain(draft: Draft, pair: Pair, settings: Settings) -> None:
    """Take a pair out of the lobby, to choose a terrain."""
    draft.move(Place("terrain", pair), *pair.players)
    draft.set_timer(pair, settings.terrain_timeout)


def call_off(draft: Draft, pair: Pair, reason: str) -> None:
    """End a challenge or a choice of terrain for both players, and put them back in the lobby."""
    draft.set_timer(pair, None)
    for member in draft.still_in(pair):
        player = member.player
        if member.place.kind == "terrain":
            draft.tell(player.id, notices.TerrainTimeout(draft.enter(player), reason == "draining"))
        elif member.place.kind == "challenge" and reason == "timeout":
            draft.move(LOBBY, player)
            draft.tell(player.id, notices.ChallengeTimeout())
        else:
            jilt(draft, member, reason)


def walk_out(draft: Draft, member: Member) -> None:
    """This member is leaving their challenge or choice of terrain, if they have one."""
    pair = member.place.pair
    if pair and member.place.kind != "match":
        draft.set_timer(pair, None)
        for other in draft.still_in(pair):
            if other is not member:
                jilt(draft, other, "gone")


def jilt(draft: Draft, member: Member, reason: str) -> None:
    """Tell a member what their opponent would have sent to end things."""
    player, place = member.player, member.place
    if place.kind == "terrain":
        draft.move(Place("match"), player)
        draft.tell(player.id, notices.OpponentLeft())
    elif place.kind == "challenge" and place.pair:
        draft.move(LOBBY, player)
        ending = notices.ChallengeRxCancel if place.pair.side(player.id) else notices.ChallengeRxDecline
        draft.tell(player.id, ending(reason=reason))


def reconcile(draft: Draft) -> None:
    """Once a room is rebuilt, end each challenge or choice of terrain that only one side knows of."""
    for member in list(draft.members.values()):
        pair = member.place.pair
        if pair and member.place.kind != "match":
            opponent = pair.opponent(member.player.id)
            other = draft.members.get(opponent.id)
            if not opponent.computer and (other is None or other.place != member.place):
                draft.set_timer(pair, None)
                jilt(draft, member, "gone")
            elif member.draining:
                call_off(draft, pair, "draining")
