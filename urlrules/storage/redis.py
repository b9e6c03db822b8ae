"""A store on Redis 7 or later, shared by any number of processes. `redis.lua` has its steps."""

import logging
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import uuid4

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from urlrules.storage.model import FORMAT_VERSION
from urlrules.storage.store import EPOCH, LEASE, Batch, Claim, Pace, StateError, Store, Table

logger = logging.getLogger(__name__)

_POLL = 0.2
_AWAY = (redis.ConnectionError, redis.TimeoutError, redis.exceptions.NoScriptError)


class _Restarted(Exception):
    """Redis was away and is back. The command may or may not have run."""


class RedisStore(Store):
    """A crawl under one key prefix. While Redis is away, its methods block."""

    durable = shared = True

    def __init__(self, url: str, *, create: bool = True, max_wait: float = 0) -> None:
        address, _, crawl = url.partition("#")
        try:
            parts = urlsplit(address)
            self.name = f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}{parts.path}"
            # The library must not send a command twice: after a lost reply it may have run.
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
        self._commits = 0
        self._max_wait = 0.0
        if create:
            self._call("SET", f"{self._prefix}version", FORMAT_VERSION, "NX")
        version = self._call("GET", f"{self._prefix}version")
        if version is None:
            raise StateError(f"state {self.name} holds no crawl.")
        self.check_version(int(version))
        if int(version) < FORMAT_VERSION:
            # Each format so far has only added tables, and fields that have defaults.
            self._call("SET", f"{self._prefix}version", FORMAT_VERSION)
        # A restarted server has forgotten it, and so is noticed.
        self._source = files(__package__).joinpath("redis.lua").read_text("utf-8")
        self._script = self._call("SCRIPT LOAD", self._source)
        self.commit(Batch())
        self._max_wait = max_wait

    def _call(self, *command: object) -> Any:
        """Run a command that does no harm if it runs twice."""
        while True:
            with suppress(_Restarted):
                return self._call_once(*command)

    def _call_once(self, *command: object) -> Any:
        try:
            return self._client.execute_command(*command)
        except redis.RedisError as error:
            if isinstance(error, _AWAY) and self._max_wait and self._await_return(error):
                raise _Restarted from error
            self._max_wait = 0
            raise StateError(
                f"state {self.name} cannot be used ({str(error).rstrip('.')}). "
                "Run the same command again when Redis is back."
            ) from error

    def _await_return(self, error: Exception) -> bool:
        deadline = time.monotonic() + self._max_wait
        with _noting_signals() as signalled:
            logger.warning(
                f"state {self.name} is away ({str(error).rstrip('.')}): "
                f"waiting for it for up to {self._max_wait:g} s (max_wait)."
            )
            while time.monotonic() < deadline and not signalled:
                with suppress(*_AWAY):
                    if not self._client.exists(f"{self._prefix}version"):
                        self._max_wait = 0
                        raise StateError(
                            f"state {self.name} is empty since Redis restarted. Turn on Redis "
                            "persistence (appendonly yes), and start the crawl again."
                        )
                    self._client.script_load(self._source)
                    # The last commits before a crash may not have been saved.
                    self._client.hincrby(f"{self._prefix}counters", EPOCH)
                    self.back_since = float(self._client.time()[0])
                    return True
                time.sleep(_POLL)
        return False

    def _step(self, step: str, **arguments: object) -> Any:
        encoded = msgspec.json.encode(arguments)
        call = self._call_once if step == "commit" else self._call
        result, counters = call("EVALSHA", self._script, 0, self._prefix, step, encoded)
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
        self._commits += 1
        try:
            return self._commit(batch)
        except _Restarted:
            done = int(self._call("GET", f"{self._prefix}commit:{self._worker}") or 0)
            self.claim(0, Pace(1, 0))  # for the counters
            return done == self._commits

    def _commit(self, batch: Batch) -> bool:
        done = self._step(
            "commit",
            worker=self._worker,
            number=self._commits,
            clears=batch.clears,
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
        answer = self._step(
            "renew", worker=self._worker, claims=claims, lease=LEASE, back_since=self.back_since
        )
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

    def now(self) -> float:
        seconds, microseconds = self._call("TIME")
        return float(seconds + microseconds / 1e6)

    def close(self) -> None:
        self._client.close()


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """Scrapy acts on Ctrl-C and SIGTERM in its event loop, which stands still during a wait."""
    noted: list[int] = []
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = {it: signal.signal(it, lambda number, _: noted.append(number)) for it in numbers}
    try:
        yield noted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
