"""How a directory learns which node owns a key."""

from collections.abc import Callable
from typing import Protocol

from ..actors import Lease


class Placement(Protocol):
    def claim(self, name: str, on_lost: Callable[[], object]) -> Lease | str:
        """Take the lease on a name if it is free or ours; else return its owner's node name. It waits."""

    def release(self, lease: Lease) -> None:
        """Give a lease up, without waiting."""


class Current:
    """This process's placement. With none, it is alone and owns every key."""

    placement: Placement | None = None


NODE_LOSSES = "parlour.node_losses"  # the group that is told when another node has gone
