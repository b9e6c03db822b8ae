"""Convert documents in a worker process, so that no file can stall or kill the crawl."""

import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Thread

import msgspec

from urlrules.documents.converted import Converted, Form, Problem
from urlrules.documents.messages import receive, send

TIME_LIMIT = 60.0
MEMORY_LIMIT = 1024**3

# The worker takes this process's import path, which is how it finds a zipped egg.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; from urlrules.documents.worker import serve; serve()"
)
_SECONDS_TO_START = 60.0
_SECONDS_BETWEEN_CHECKS = 0.02


class ConverterError(Exception):
    """No document is at fault: the worker cannot start, or the converter has been closed."""


class Converter:
    """Converts documents one at a time, each within a limit in seconds and one in bytes.

    The worker starts on first use, and is replaced when it dies or passes a limit.
    """

    def __init__(self, time_limit: float = TIME_LIMIT, memory_limit: int = MEMORY_LIMIT) -> None:
        self._time_limit = time_limit
        self._memory_limit = memory_limit
        # A thread talks to the worker, since not every event loop can run subprocesses.
        self._thread = ThreadPoolExecutor(1, "urlrules-documents")
        self._closed = Event()
        self._worker: _Worker | None = None

    async def convert(self, body: bytes, media_type: str, form: Form) -> Converted:
        """The document's content, or its problem. Raises ConverterError."""
        self._check_open()
        return await asyncio.wrap_future(self._thread.submit(self._convert, body, media_type, form))

    async def close(self) -> None:
        """End the worker at once. Conversions that are not finished raise ConverterError."""
        if not self._closed.is_set():
            self._closed.set()
            ended = self._thread.submit(self._end_worker)
            self._thread.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(ended))

    def _convert(self, body: bytes, media_type: str, form: Form) -> Converted:
        request = msgspec.msgpack.encode((body, media_type, form))
        while True:
            self._check_open()
            fresh = self._worker is None
            worker = self._worker = self._worker or self._start_worker()
            reply = worker.exchange(request, self._time_limit, self._memory_limit)
            if isinstance(reply, bytes):
                return msgspec.msgpack.decode(reply, type=Converted)
            self._end_worker()
            self._check_open()
            # A used worker may have died while idle, or be holding an earlier file's memory.
            if fresh or reply is Problem.TIME:
                return Converted(problem=reply)

    def _start_worker(self) -> "_Worker":
        try:
            worker = _Worker(self._closed)
        except (ImportError, OSError) as error:
            raise ConverterError(
                f"The process that reads documents cannot start: {error}"
            ) from None
        if worker.exchange(None, _SECONDS_TO_START, sys.maxsize) != b"":
            worker.end()
            self._check_open()
            raise ConverterError(
                "The process that reads documents failed to start; its error is on standard error. "
                "To repair its libraries: pip install --upgrade 'urlrules[documents]'"
            )
        return worker

    def _end_worker(self) -> None:
        if self._worker:
            self._worker.end()
            self._worker = None

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise ConverterError("The document converter is closed.")


class _Worker:
    """One worker process, which is killed if it passes a limit or `closed` is set."""

    def __init__(self, closed: Event) -> None:
        import psutil

        self._closed = closed
        self._overrun: Problem | None = None
        # In a session of its own, the worker misses the Ctrl-C that asks for a graceful stop.
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._usage = psutil.Process(self._process.pid)

    def exchange(self, request: bytes | None, seconds: float, memory: int) -> bytes | Problem:
        """The reply to a request, or why the worker died over it."""
        assert self._process.stdin and self._process.stdout
        answered = Event()
        watcher = Thread(target=self._watch, args=(answered, seconds, memory), daemon=True)
        watcher.start()
        reply = None
        with suppress(OSError):
            if request is not None:
                send(self._process.stdin, request)
            reply = receive(self._process.stdout)
        answered.set()
        watcher.join()
        return self._overrun or (Problem.DAMAGED if reply is None else reply)

    def _watch(self, answered: Event, seconds: float, memory: int) -> None:
        """Memory is watched, not capped: a library that is refused memory may just drop text."""
        import psutil

        deadline = time.monotonic() + seconds
        while not answered.wait(_SECONDS_BETWEEN_CHECKS):
            with suppress(psutil.Error):
                if self._usage.memory_info().rss > memory:
                    self._overrun = Problem.MEMORY
            if time.monotonic() > deadline:
                self._overrun = Problem.TIME
            if self._overrun or self._closed.is_set():
                self._process.kill()
                return

    def end(self) -> None:
        """Kill the process and release its pipes."""
        with suppress(OSError), self._process:
            self._process.kill()
        self._process.wait()
