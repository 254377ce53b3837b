"""How a directory learns which node owns a key."""

from collections.abc import Callable
from typing import Protocol

from ..actors import Lease, members


class Placement(Protocol):
    def claim(self, name: str, on_lost: Callable[[], object]) -> Lease | str:
        """Take the lease on a name if it is free or ours; else return its owner's node name. It waits."""

    def release(self, lease: Lease) -> None:
        """Give a lease up, without waiting."""


class Current:
    """This process's placement. With none, it is alone and owns every key."""

    placement: Placement | None = None


class Sweep:
    """Tells a directory to start its wanted keys."""


SWEEPERS = "parlour.sweepers"


def note_lost_node() -> None:
    """Have this process's directories take up the keys that another node has left."""
    for directory in members(SWEEPERS):
        if directory.is_local:
            directory.send(Sweep())
