"""This game's transition tables."""

from ...actors import Table
from .lobby import table as lobby
from .match import refereed, relay
from .session import table as session

TABLES: list[Table] = [session.TABLE, lobby.TABLE, relay.TABLE, refereed.TABLE]
