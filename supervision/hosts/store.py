"""The store for several hosts. Each write is one script, which also checks its lease."""

from collections.abc import Sequence
from typing import Any

import msgspec

from ...actors import Conflict, Record, Result, Store, StoreError, StoreUnavailable, Write
from ...actors.remote import this_node
from ..child import log
from .client import Client, explain, location

FORMAT = 1
_LAPSED, _FENCED, _STALE = -1, -2, -3

_WRITE = """
local key, has_key, data, has_data, expected, active, lease, token, node, incarnation = unpack(ARGV, 1, 10)
if lease ~= '' then
  local owner = redis.call('HGET', 'parlour:owners', lease)
  if redis.call('EXISTS', 'parlour:fenced:' .. token) == 1 then return -2 end
  if owner and string.match(owner, '^%d+') ~= token then return -2 end
  if redis.call('GET', 'parlour:node:' .. node) ~= incarnation then return -1 end
end
local version = 0
if has_key == '1' then
  local record = 'parlour:record:' .. key
  local stored = tonumber(redis.call('HGET', record, 'version') or 0)
  if expected ~= '' and tonumber(expected) ~= stored then return -3 end
  if has_data == '1' then
    version = stored + 1
    redis.call('HSET', record, 'version', version, 'data', data)
    redis.call('ZADD', 'parlour:keys', 0, key)
  else
    redis.call('DEL', record)
    redis.call('ZREM', 'parlour:keys', key)
  end
  if has_data == '1' and active == '1' then
    redis.call('ZADD', 'parlour:active', 0, key)
  else
    redis.call('ZREM', 'parlour:active', key)
  end
end
for i = 11, #ARGV, 4 do
  local owner, id, tally, result = unpack(ARGV, i, i + 3)
  if redis.call('SADD', 'parlour:result-ids:' .. owner, id) == 1 then
    redis.call('LPUSH', 'parlour:results:' .. owner, result)
    redis.call('HINCRBY', 'parlour:tally:' .. owner, tally, 1)
  end
end
return version
"""


class RedisStore(Store):
    def __init__(self, url: str) -> None:
        self._url = url
        self._client = Client(url)
        self._has_opened = False

    def open(self) -> None:
        if self._has_opened:
            return  # a restart must succeed even while Redis is away
        self._client.run(lambda redis: redis.set("parlour:format", FORMAT, nx=True))
        found = self._client.run(lambda redis: redis.get("parlour:format"))
        if not found.isdigit() or int(found) > FORMAT:
            raise StoreError(
                f"Redis at {location(self._url)} has format {found.decode(errors='replace')}, from a newer "
                f"Parlour; this one reads format {FORMAT}. Upgrade Parlour, or use another database."
            )
        self._has_opened = True
        self._warn_if_forgetful()

    def _warn_if_forgetful(self) -> None:
        try:
            is_logging = self._client.run(lambda redis: redis.info("persistence")).get("aof_enabled", True)
        except StoreError:
            return  # some services do not allow INFO
        if not is_logging:
            log.warning("Redis has appendonly off: if it crashes, the latest games are lost")

    def close(self) -> None:
        self._client.close()

    def load(self, key: str) -> Record | None:
        version, data = self._client.run(
            lambda redis: redis.hmget(f"parlour:record:{key}", "version", "data")
        )
        return None if version is None else Record(int(version), data)

    def commit(self, writes: Sequence[Write]) -> list[int | Conflict | StoreError]:
        def commit_all(redis: Any) -> Any:
            script = redis.register_script(_WRITE)
            with redis.pipeline(transaction=False) as pipeline:
                for write in writes:
                    script(args=_arguments(write), client=pipeline)
                return pipeline.execute(raise_on_error=False)

        answers = self._client.run(commit_all)
        return [self._outcome(write, answer) for write, answer in zip(writes, answers, strict=True)]

    def _outcome(self, write: Write, answer: int | Exception) -> int | Conflict | StoreError:
        if isinstance(answer, Exception):
            # Without its text, which quotes the command and so the players' data.
            return explain(self._url, type(answer)(str(answer).rpartition("caused error: ")[2]))
        if answer == _LAPSED:
            return StoreUnavailable("This node's lease has lapsed. It can write once it has rejoined.")
        if answer == _FENCED:
            return Conflict(f"{write.lease and write.lease.name} now belongs to another node")
        return (
            Conflict(f"{write.key} is no longer at version {write.version}") if answer == _STALE else answer
        )

    def keys(self, prefix: str, active: bool) -> list[str]:
        index, start = "parlour:active" if active else "parlour:keys", prefix.encode()
        found = self._client.run(lambda redis: redis.zrangebylex(index, b"[" + start, b"(" + start + b"\xff"))
        return [key.decode() for key in found]

    def results(self, owner: str, limit: int) -> list[Result]:
        name = f"parlour:results:{owner}"
        rows = self._client.run(lambda redis: redis.lrange(name, 0, limit - 1)) if limit else []
        return [msgspec.json.decode(row, type=Result) for row in rows]

    def tally(self, owner: str) -> dict[tuple[str, str], int]:
        counts = self._client.run(lambda redis: redis.hgetall(f"parlour:tally:{owner}"))
        return {msgspec.json.decode(pair, type=tuple[str, str]): int(n) for pair, n in counts.items()}


def _arguments(write: Write) -> list[Any]:
    lease = (write.lease.name, write.lease.token) if write.lease else ("", "")
    arguments: list[Any] = [write.key or "", int(write.key is not None)]
    arguments += [write.data or b"", int(write.data is not None)]
    arguments += ["" if write.version is None else write.version, int(write.active), *lease, *this_node()]
    for result in write.results:
        pair = msgspec.json.encode((result.kind, result.outcome))
        arguments += [result.owner, result.id, pair, msgspec.json.encode(result)]
    return arguments
