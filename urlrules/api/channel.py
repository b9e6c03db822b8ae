"""The worker's end of the pipes to its caller."""

import logging
import os
import pickle
from collections.abc import Iterator
from contextlib import suppress
from queue import Queue
from threading import Thread
from typing import Any

from urlrules.api.messages import TAKEN, Kind, encode, receive

#: Where the reasons why a run has failed are logged.
_CAUSES = ("urlrules", "urlrules.site.run_error")


class Channel:
    """Takes over standard input and output, so that nothing else reads or writes them.

    A thread does the writing: a caller that is halted, as in a debugger, halts no download.
    """

    def __init__(self) -> None:
        self._in = os.fdopen(os.dup(0), "rb", closefd=False)
        # It stays open to the last, since the caller takes its end for the end of the process.
        self._out = os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._outgoing: Queue[bytes] = Queue()
        Thread(target=self._write, daemon=True).start()

    def job(self) -> Any:
        if (message := receive(self._in)) is None:
            raise SystemExit
        return pickle.loads(message[1])

    def receipts(self) -> Iterator[None]:
        """Yield for each page that the caller has dealt with, until it leaves or dies."""
        while self._in.read(1) == TAKEN:
            yield

    def send(self, kind: Kind, value: object) -> None:
        self._outgoing.put(encode(kind, value))

    def flush(self) -> None:
        self._outgoing.join()

    def _write(self) -> None:
        while True:
            rest = memoryview(self._outgoing.get())
            with suppress(OSError):  # The caller has died, which `receipts` shows.
                while rest:
                    rest = rest[os.write(self._out, rest) :]
            self._outgoing.task_done()


class LogForwarder(logging.Handler):
    """Sends log records to loggers under the caller's ``urlrules``, and notes why a run failed."""

    def __init__(self, channel: Channel, own_level: int, other_level: int) -> None:
        super().__init__(min(own_level, other_level, logging.ERROR))
        self._channel, self._own_level, self._other_level = channel, own_level, other_level
        self.cause: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        is_own = record.name.partition(".")[0] == "urlrules"
        if record.name in _CAUSES and record.levelno >= logging.ERROR and not record.exc_info:
            self.cause = self.cause or record.getMessage()
        if record.levelno < (self._own_level if is_own else self._other_level):
            return
        try:
            text = self.format(record)
        except Exception:
            self.handleError(record)
            return
        kept = ("levelno", "levelname", "pathname", "filename", "module", "lineno", "funcName")
        fields = {name: getattr(record, name) for name in kept}
        name = record.name if is_own else f"urlrules.{record.name}"
        self._channel.send(Kind.LOG, {**fields, "name": name, "msg": text})
