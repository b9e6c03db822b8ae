"""A store on Redis 7 or later, shared by any number of processes. `redis.lua` has its steps."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import uuid4

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from urlrules.state.model import FORMAT_VERSION
from urlrules.state.store import LEASE, Batch, Claim, Pace, StateError, Store, Table


class RedisStore(Store):
    durable = shared = True

    def __init__(self, url: str, *, create: bool = True) -> None:
        address, _, crawl = url.partition("#")
        try:
            parts = urlsplit(address)
            self.name = f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}{parts.path}"
            # A command is never sent twice: after a lost reply nobody knows whether it ran.
            self._client: Any = redis.Redis.from_url(
                address, retry=Retry(NoBackoff(), 0), socket_timeout=30, protocol=2
            )
        except ValueError:
            # The library's message may quote part of the password.
            raise StateError(
                "state: write a Redis URL as redis://:password@host:6379/0#name, "
                "with any / ? # in the password percent-encoded."
            ) from None
        if not crawl:
            raise StateError(f"state {self.name} names no crawl. Add a name: {self.name}#docs")
        self.name += f"#{crawl}"
        self._prefix = f"urlrules:{{{unquote(crawl)}}}:"
        self._worker = uuid4().hex
        if create:
            self._call("SET", f"{self._prefix}version", FORMAT_VERSION, "NX")
        version = self._call("GET", f"{self._prefix}version")
        if version is None:
            raise StateError(f"state {self.name} holds no crawl.")
        self.check_version(int(version))
        # Loaded once only: a restarted server has forgotten it, and so is noticed.
        script = files(__package__).joinpath("redis.lua").read_text("utf-8")
        self._script = self._call("SCRIPT LOAD", script)
        self.commit(Batch())

    def _call(self, *command: object) -> Any:
        try:
            return self._client.execute_command(*command)
        except redis.RedisError as error:
            cause = (
                "Redis restarted" if isinstance(error, redis.exceptions.NoScriptError) else error
            )
            raise StateError(
                f"state {self.name} cannot be used ({str(cause).rstrip('.')}). "
                "Run the same command again when Redis is back."
            ) from error

    def _step(self, step: str, **arguments: object) -> Any:
        encoded = msgspec.json.encode(arguments)
        result, counters = self._call("EVALSHA", self._script, 0, self._prefix, step, encoded)
        self.counters = {
            name.decode(): int(count)
            for name, count in zip(counters[::2], counters[1::2], strict=True)
        }
        return msgspec.json.decode(result)

    def read(self, table: Table, keys: Sequence[str]) -> list[bytes | None]:
        return list(self._call("HMGET", self._prefix + table, *keys)) if keys else []

    def scan(self, table: Table) -> Iterator[list[tuple[str, bytes]]]:
        cursor = 0
        seen: set[int] = set()  # HSCAN may give a field twice
        while True:
            cursor, found = self._call("HSCAN", self._prefix + table, cursor, "COUNT", 500)
            if chunk := [(key.decode(), found[key]) for key in found if hash(key) not in seen]:
                seen.update(map(hash, found))
                yield chunk
            if not cursor:
                return

    def commit(self, batch: Batch) -> bool:
        done = self._step(
            "commit",
            read=[(table, key, value and value.decode()) for table, key, value in batch.read],
            read_counters=batch.read_counters,
            writes={
                table: {key: value and value.decode() for key, value in writes.items()}
                for table, writes in batch.writes.items()
            },
            counts=batch.counts,
            pushes=batch.pushes,
            acks=batch.acks,
            outbox=batch.outbox,
        )
        return bool(done)

    def claim(self, count: int, default: Pace) -> tuple[list[Claim], float | None]:
        answer = self._step("claim", worker=self._worker, count=count, **default._asdict())
        return [Claim(*claim) for claim in answer["claims"]], answer["wait"]

    def renew(self, claims: Sequence[Claim]) -> list[Claim]:
        answer = self._step("renew", worker=self._worker, claims=claims, lease=LEASE)
        return [Claim(*claim) for claim in answer["claims"]]

    def pace(
        self, host: str, *, limit: int | None = None, delay: float | None = None, pause: float = 0
    ) -> None:
        self._step("pace", host=host, limit=limit, delay=delay, pause=pause)

    def held(self, depth: float, count: int) -> list[str]:
        keys = self._call(
            "ZRANGEBYSCORE", f"{self._prefix}outbox", "-inf", depth, "LIMIT", 0, count
        )
        return [key.decode() for key in keys]

    def clear(self, *tables: Table) -> None:
        self._step("clear", tables=tables)

    def now(self) -> float:
        seconds, microseconds = self._call("TIME")
        return float(seconds + microseconds / 1e6)

    def close(self) -> None:
        self._client.close()
