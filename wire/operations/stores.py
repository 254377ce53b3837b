"""Which store a tree starts with."""

from pathlib import Path

from ...actors import Storage, sqlite_store
from ...supervision import Child, RedisNode, redis_store

DATABASE = "parlour.db"


def store_children(folder: Path, redis: str | None = None) -> list[Child]:
    """The children that go first, so that they stop last."""
    store = sqlite_store(folder / DATABASE) if redis is None else redis_store(redis)
    storage = Child("store", Storage, (store,), name="store", shutdown=30)
    return [storage] if redis is None else [Child("node", RedisNode, (redis,)), storage]
