"""Which store a tree starts with."""

from pathlib import Path

from ...actors import Storage, sqlite_store
from ...supervision import Child
from ..errors import SetupError

DATABASE = "parlour.db"


def store_children(folder: Path, redis: str | None = None, node: str | None = None) -> list[Child]:
    """The children that go first, so that they stop last."""
    if redis is not None:
        raise SetupError("--redis is not available yet.")
    return [Child("store", Storage, args=(sqlite_store(folder / DATABASE),), name="store", shutdown=30)]
