"""A private Redis, and what it spends."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import redis

from benchmarks.harness.bench import Bench
from benchmarks.harness.debian import find_program, require
from benchmarks.harness.servers import free_ports, serving

HOST = "127.0.0.1"


class Usage(NamedTuple):
    bytes: int
    #: Those that a script runs are included.
    commands: int
    #: Counted as the server's writes to its clients.
    round_trips: int
    cpu: float


class Redis:
    def __init__(self, client: redis.Redis, port: int) -> None:
        self._client = client
        self.state = f"redis://{HOST}:{port}/0#benchmark"
        self.clear()

    def clear(self) -> None:
        self._client.flushall()
        self._before = self._totals()

    def usage(self) -> Usage:
        """Since `clear`."""
        return Usage(*(now - then for now, then in zip(self._totals(), self._before, strict=True)))

    def _totals(self) -> Usage:
        info = self._client.info()
        return Usage(
            info["used_memory"],
            info["total_commands_processed"],
            info["total_writes_processed"],
            info["used_cpu_user"] + info["used_cpu_sys"],
        )


@contextmanager
def private_redis(bench: Bench) -> Iterator[Redis]:
    require("redis-server")
    [port] = free_ports(HOST, 1)
    words = [find_program("redis-server"), "--bind", HOST, "--port", port, "--save", ""]
    with serving(words, bench.new_folder("redis"), HOST, port), redis.Redis(HOST, port) as client:
        yield Redis(client, port)
