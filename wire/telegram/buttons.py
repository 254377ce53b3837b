"""What a button carries: whose it is, the move that it answers, and its choice or square.

A conversation's move numbers never repeat, so the move also tells one game from the next.
"""

import re

from ...games.lowdie.messages import Press, Typed

_DATA = re.compile(r"([0-9]{1,19}):([0-9]{1,19}):(?:([0-9]{1,3})|([A-Z][0-9]{0,2}))")


def encode(user: int, move: int, choice: int | str) -> str:
    """At most 43 of the 64 bytes allowed."""
    return f"{user}:{move}:{choice}"


def decode(data: str) -> tuple[int, Press | Typed] | None:
    """The owner and the act, or None if no button of ours could carry this."""
    match = _DATA.fullmatch(data)
    if match is None or int(match[2]) >= 2**63:
        return None
    user, move = int(match[1]), int(match[2])
    return user, Press(move, int(match[3])) if match[3] else Typed(match[4], move)


def is_column(act: object) -> bool:
    """Whether this is a press on a column's letter, the first half of naming a square."""
    return isinstance(act, Typed) and act.move is not None and len(act.text) == 1


def is_press(act: object) -> bool:
    return isinstance(act, Press) or (isinstance(act, Typed) and act.move is not None)
