"""A crawl's worker process, as the caller's process sees it."""

import atexit
import logging
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Thread, current_thread
from typing import IO, TYPE_CHECKING, cast

from urlrules.api.errors import CrawlError
from urlrules.api.messages import LEAVE, TAKEN, Kind, receive
from urlrules.outcome import Row

if TYPE_CHECKING:
    from urlrules.report.summary import Summary

logger = logging.getLogger("urlrules.worker")

# Options may hold secrets, so they go through the pipe, where no process list shows them.
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from urlrules.api.worker import serve; serve()"
#: How long a browser gets to close, if the worker has left one behind.
_SECONDS_TO_CLOSE = 5
_running: set["WorkerProcess"] = set()


class WorkerProcess:
    """Starts a worker, and gathers what it sends on a thread, so that it never waits on a pipe."""

    def __init__(self, job: bytes) -> None:
        #: Pickled pages, and None after the last. The worker limits how many wait here.
        self.pages: SimpleQueue[bytes | None] = SimpleQueue()
        #: Called on the reading thread, after each addition to `pages`.
        self.listeners: set[Callable[[], None]] = set()
        self.ended = Event()
        self.is_started = self.was_left = False
        self.summary: Summary | None = None
        #: The exception to raise, or else whether the crawl is complete.
        self.result: Exception | bool | None = None
        self._job, self._caller = job, os.getpid()
        self._commands: IO[bytes] | None = None
        self._last_output = ""
        self._threads: list[Thread] = []
        self._rows = tempfile.SpooledTemporaryFile(2**20)  # noqa: SIM115
        weakref.finalize(self, self._rows.close).atexit = False

    def start(self) -> None:
        self.is_started, self._caller = True, os.getpid()
        # A crawl whose loop was left a moment ago may still hold the state that this one needs.
        leaving = [it.ended for it in _running.copy() if it.was_left and it._caller == self._caller]
        _running.add(self)
        self._threads = [Thread(target=self._run, args=(leaving,), daemon=True)]
        self._threads[0].start()

    def page_taken(self) -> None:
        self._tell(TAKEN)

    def leave(self, *, wait: bool = True) -> None:
        """Have the worker stop. A copy of this object in a forked process has no say."""
        if self.ended.is_set() or os.getpid() != self._caller:
            return
        self.was_left = True
        if not self.is_started:
            self.ended.set()
            return
        self._tell(LEAVE)
        # The garbage collector may call this on any thread, also one that has to end first.
        if wait and current_thread() not in self._threads:
            self.ended.wait()

    def skipped(self) -> Iterator[Row]:
        self._rows.seek(0)
        with suppress(EOFError):
            while True:
                yield from pickle.load(self._rows)

    def _tell(self, message: bytes) -> None:
        # If the worker has gone, the reading thread says why.
        with suppress(OSError, ValueError):
            if self._commands:
                self._commands.write(message)

    def _run(self, leaving: list[Event]) -> None:
        try:
            for ended in leaving:
                ended.wait()
            if not self.was_left:
                self._supervise()
        except Exception as error:
            self.result = CrawlError(f"The crawl's process cannot be run: {error!r}")
        finally:
            _running.discard(self)
            self.ended.set()
            self._arrived(None)

    def _supervise(self) -> None:
        # In a session of its own, Ctrl-C reaches the caller alone, who decides what follows.
        process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        relay = Thread(target=self._relay, args=(process.stderr,), daemon=True)
        self._threads.append(relay)
        relay.start()
        try:
            with suppress(OSError):
                process.stdin.write(self._job)
                process.stdin.flush()
            # Single bytes need no buffer, nor its lock, which a finalizer could find taken.
            self._commands = cast(IO[bytes], process.stdin.raw)  # type: ignore[attr-defined]
            if self.was_left:
                self._tell(LEAVE)
            while message := receive(process.stdout):
                self._handle(*message)
        finally:
            _end_group(process, relay)
            process.stdout.close()
            with suppress(OSError):
                process.stdin.close()
        if self.result is None:
            status = process.returncode
            how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            self.result = CrawlError(f"The crawl's process {how}. {self._last_output}".strip())

    def _handle(self, kind: Kind, pickled: bytes) -> None:
        if kind is Kind.PAGE:
            self._arrived(pickled)
        elif kind is Kind.ROWS:
            self._rows.write(pickled)
        elif kind is Kind.SUMMARY:
            self.summary = pickle.loads(pickled)
        elif kind is Kind.END:
            self.result = pickle.loads(pickled)
        elif not self.was_left:
            record = logging.makeLogRecord(pickle.loads(pickled))
            if (target := logging.getLogger(record.name)).isEnabledFor(record.levelno):
                target.handle(record)

    def _arrived(self, page: bytes | None) -> None:
        self.pages.put(page)
        for listener in self.listeners.copy():
            listener()

    def _relay(self, output: IO[bytes]) -> None:
        """Log what the worker prints, such as a traceback from before it has a log."""
        with output:
            for line in output:
                if text := line.decode(errors="replace").rstrip():
                    self._last_output = text
                    if not self.was_left:
                        logger.warning("%s", text)


def _end_group(process: "subprocess.Popen[bytes]", relay: Thread) -> None:
    """End the worker and what it has started. They share one standard error, which shows when."""
    if sys.platform == "win32":
        process.kill()
    else:
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(OSError):
                os.killpg(process.pid, number)
            relay.join(_SECONDS_TO_CLOSE)
    process.wait()


@atexit.register
def _leave_all() -> None:
    for worker in _running.copy():
        worker.leave()
