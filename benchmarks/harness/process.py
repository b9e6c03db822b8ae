"""A measured process, and what it left behind."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).parents[2]
#: Each program runs in a folder of its own, and writes its pages to this file there.
OUTPUT = "pages.jsonl"
ENV = {
    name: value
    for name, value in os.environ.items()
    if not name.lower().endswith("_proxy") and not name.startswith(("SCRAPY_", "CRAWLEE_"))
} | {"TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": "", "PYTHONPATH": str(ROOT)}
# An installed program has its bytecode cached.
ENV.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Command:
    words: tuple[object, ...]
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: Path = Path(os.devnull)
    #: The exit statuses that mean it did its job.
    statuses: tuple[int, ...] = (0,)
    seconds: int = 1200
    #: A cap on data memory in bytes, or 0.
    memory: int = 0


@dataclass
class Run:
    folder: Path
    status: int
    cpu: float
    wall: float
    megabytes: float
    #: The part of ``cpu`` that went before its first request, where that is known.
    loading: float

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def stat(self, name: str) -> int:
        """One of the stats that Scrapy logs at the end."""
        found = re.search(rf"'{re.escape(name)}': (\d+)", self.log)
        return int(found[1]) if found else 0

    @property
    def kept_or_queued(self) -> int:
        """The URLs that a ``site`` crawl had admitted when it reached ``max_pages``."""
        return self.stat("urlrules/kept") + self.stat("urlrules/skipped/page-limit")

    def column(self, name: str, file: str = OUTPUT) -> list[str]:
        if not (self.folder / file).exists():
            return []
        with (self.folder / file).open("rb") as lines:
            return [json.loads(line)[name] for line in lines]

    @cached_property
    def pages(self) -> set[str]:
        return set(self.column("url"))


class Process:
    """Started at once. Leaving its ``with`` block ends it."""

    def __init__(self, command: Command, folder: Path, access_log: Path | None = None) -> None:
        self._folder = folder
        launcher = [sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py")]
        words = [*launcher, "usage", command.seconds, command.memory, access_log or ""]
        words += command.words
        with (
            command.stdin.open("rb") as stdin,
            (folder / "stdout").open("wb") as stdout,
            (folder / "log").open("wb") as log,
        ):
            self._launcher = subprocess.Popen(
                list(map(str, words)),
                cwd=folder,
                env={**ENV, **command.env},
                stdin=stdin,
                stdout=stdout,
                stderr=log,
            )

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        stop(self._launcher)

    def wait(self) -> Run:
        self._launcher.wait()
        status, cpu, wall, kib, loading = map(float, (self._folder / "usage").read_text().split())
        return Run(self._folder, int(status), cpu, wall, kib * 1024 / 1e6, loading)


def stop(process: subprocess.Popen) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(10)
    process.kill()
    process.wait()
