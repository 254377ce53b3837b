"""What rooms and matches tell sessions. Most of the session's table has these as its inputs."""

from ...actors import Message
from .client import Element
from .parties import Ending, Pair, Player, Progress, Roster, Setup


class Notice(Message, frozen=True, kw_only=True, tag="session.notice"):
    """A match signs its notices, so that none reaches a session that has left it."""

    match: str = ""


class Show(Notice, frozen=True, tag="session.show"):
    """Write this to the client."""

    output: Element | bytes


class Arrived(Notice, frozen=True, tag="member_arrived"):
    player: Player


class Departed(Notice, frozen=True, tag="member_left"):
    userid: int


class ChallengeSend(Notice, frozen=True, tag="challenge_send"):
    pair: Pair


class ChallengeReceive(Notice, frozen=True, tag="challenge_receive"):
    pair: Pair
    message: str


class ChallengeCancel(Notice, frozen=True, tag="challenge_cancel"):
    pass


class ChallengeRxCancel(Notice, frozen=True, tag="challenge_rx_cancel"):
    """The challenger's own `message`, or the server's `reason`."""

    message: str = ""
    reason: str = ""


class ChallengeTxAccept(Notice, frozen=True, tag="challenge_tx_accept"):
    pass


class ChallengeRxAccept(Notice, frozen=True, tag="challenge_rx_accept"):
    message: str


class ChallengeTxDecline(Notice, frozen=True, tag="challenge_tx_decline"):
    pass


class ChallengeRxDecline(Notice, frozen=True, tag="challenge_rx_decline"):
    """The target's own `message`, or the server's `reason`."""

    message: str = ""
    reason: str = ""


class ChallengeTimeout(Notice, frozen=True, tag="challenge_timeout"):
    pass


class TerrainTxChoice(Notice, frozen=True, tag="terrain_tx_choice"):
    setup: Setup


class TerrainRxChoice(Notice, frozen=True, tag="terrain_rx_choice"):
    setup: Setup


class TerrainTimeout(Notice, frozen=True, tag="terrain_timeout"):
    """Nobody chose in time, or the server began `draining` first."""

    roster: Roster
    draining: bool = False


class ExitToLobby(Notice, frozen=True, tag="exit_to_lobby"):
    roster: Roster


class WatchBegin(Notice, frozen=True, tag="watch_begin"):
    setup: Setup


class RematchAgreed(Notice, frozen=True, tag="rematch_agreed"):
    pair: Pair


class RecordingTx(Notice, frozen=True, tag="recording_tx"):
    progress: Progress


class RecordingRx(Notice, frozen=True, tag="recording_rx"):
    progress: Progress


class Ended(Notice, frozen=True, tag="match_ended"):
    """The referee has ended the match. Its last scene says how."""

    ending: Ending


class SurrenderTx(Ended, frozen=True, tag="surrender_tx"):
    pass


class SurrenderRx(Ended, frozen=True, tag="surrender_rx"):
    pass


class TurnTimeout(Ended, frozen=True, tag="turn_timeout"):
    pass


class OpponentLeft(Notice, frozen=True, tag="opponent_left"):
    """There is no `ending` if no match had begun."""

    ending: Ending | None = None


class Board(Notice, frozen=True, tag="session.board"):
    """A `board` for a player, to which the session adds its token."""

    element: Element


class Replaced(Notice, frozen=True, tag="session.replaced"):
    """Another connection has resumed in this one's seat."""


class Draining(Notice, frozen=True, tag="session.draining"):
    seconds: int
