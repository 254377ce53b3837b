"""Connecting to Redis, and saying in one line what went wrong."""

import contextlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from ...actors import StoreError, StoreUnavailable

TIMEOUT_SECONDS = 2.0


def connect(url: str) -> Any:
    """A client that fails quickly and never repeats a command by itself, which could apply it twice."""
    try:
        return redis.Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
            protocol=2,
        )
    except ValueError:
        raise StoreError(
            "That is not a Redis URL. Write redis://[:password@]host:port/db, or rediss://… for TLS."
        ) from None


def location(url: str) -> str:
    """The server's address, without the password."""
    parts = urlsplit(url)
    return parts.netloc.rpartition("@")[2] or parts.path


@contextlib.contextmanager
def explained(url: str) -> Iterator[None]:
    try:
        yield
    except (redis.RedisError, OSError) as error:
        raise explain(url, error) from error


def explain(url: str, error: Exception) -> StoreError:
    where = f"Redis at {location(url)}"
    if isinstance(error, redis.AuthenticationError | redis.exceptions.NoPermissionError):
        return StoreUnavailable(f"{where} refused us: {error} Check the user and password in the URL.")
    if isinstance(error, redis.exceptions.OutOfMemoryError) or "OOM" in str(error):
        return StoreUnavailable(f"{where} is out of memory. Raise its maxmemory.")
    if "WRONGTYPE" in str(error):
        return StoreError(
            f"{where} has other data under keys that start with parlour:. Use another database."
        )
    if isinstance(error, redis.ResponseError):
        return StoreUnavailable(f"{where} will not take this now: {error}")
    return StoreUnavailable(
        f"Cannot reach {where}: {str(error).rstrip('.')}. Check the URL, and that it runs."
    )
