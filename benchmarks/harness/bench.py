"""What a benchmark is given: a folder, its options, and the means to run sides in turn."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.harness.figures import say
from benchmarks.harness.process import Command, Process, Run

OURS = "urlrules"
#: The least CPU time that a job is credited with, when it is lost in the noise of start-up.
RESOLUTION = 0.01


class Failed(Exception):
    pass


@dataclass
class Bench:
    folder: Path
    repeats: int
    #: The documentation sites that the user chose, if any.
    sites: Sequence[str]
    peers: bool
    faults: list[str] = field(default_factory=list)
    #: While nginx serves, its log. What a program does before its first request is then left
    #: out, since the noise in that alone can be most of a small site's crawl.
    access_log: Path | None = None
    _numbers: count = field(default_factory=count)

    def new_folder(self, name: str) -> Path:
        folder = self.folder / f"{next(self._numbers):03}-{name}"
        folder.mkdir()
        return folder

    def fault(self, message: str) -> None:
        """Note that a figure cannot be trusted. The suite goes on, and fails at the end."""
        self.faults.append(message)
        say(f"  FAILED: {message}")

    def expect(self, what: str, found: object, wanted: object) -> None:
        if found != wanted:
            self.fault(f"{what}: {found}, where {wanted} was expected")

    def run(self, command: Command) -> Run:
        return self.run_together([command])[0]

    def run_together(self, commands: Sequence[Command]) -> list[Run]:
        with ExitStack() as stack:
            started = [
                stack.enter_context(Process(it, self.new_folder("run"), self.access_log))
                for it in commands
            ]
            runs = [process.wait() for process in started]
        for command, run in zip(commands, runs, strict=True):
            if run.status not in command.statuses:
                typed = " ".join(map(str, command.words))
                raise Failed(f"status {run.status} from {typed}\n{run.log[-2000:]}")
        return runs

    def in_turns(self, sides: Mapping[str, Command]) -> dict[str, list[Run]]:
        """Run each side once per repeat. Every second repeat goes in the opposite order."""
        runs: dict[str, list[Run]] = {name: [] for name in sides}
        for repeat in range(self.repeats):
            for name in list(sides)[:: -1 if repeat % 2 else 1]:
                runs[name].append(self.run(sides[name]))
        return runs

    def start_up(self, command: Command) -> float:
        """The CPU time of a program on a one-page job."""
        runs = [self.run(command) for _ in range(5)]
        return median(run.cpu - run.loading for run in runs)

    def start_ups(self, sides: Mapping[str, Command]) -> dict[str, float]:
        seconds = {name: self.start_up(command) for name, command in sides.items()}
        say(
            "A one-page job, subtracted: " + "; ".join(f"{n} {s:.2f} s" for n, s in seconds.items())
        )
        return seconds


def net_cpu(runs: Iterable[Run], start_up: float) -> list[float]:
    return [max(run.cpu - run.loading - start_up, RESOLUTION) for run in runs]


def ms_per_page(runs: Sequence[Run], start_up: float) -> list[float]:
    """Start-up includes one page, so that page is not counted."""
    return [
        1000 * cpu / max(len(run.pages) - 1, 1)
        for run, cpu in zip(runs, net_cpu(runs, start_up), strict=True)
    ]
