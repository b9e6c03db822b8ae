"""Starting and stopping servers on loopback."""

import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.bench import Failed
from benchmarks.harness.process import ENV, stop


def free_ports(host: str, count: int) -> list[int]:
    probes = [socket.create_server((host, 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


@contextmanager
def serving(words: Sequence[object], folder: Path, host: str, port: int) -> Iterator[None]:
    """Run a server for the length of the block, which begins once it listens."""
    log = folder / "log"
    with log.open("wb") as file:
        process = subprocess.Popen(
            list(map(str, words)),
            cwd=folder,
            env=ENV,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )
    try:
        deadline = time.monotonic() + 30
        while not _is_listening(host, port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise Failed(f"{words[0]} did not start\n{log.read_text()}")
            time.sleep(0.02)
        yield
    finally:
        stop(process)


def _is_listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0
