"""Standard output as a pipe: each page goes out at once, and a reader that leaves ends the run."""

import io
import os
import sys
from typing import Any, NoReturn

#: What a shell reports for a program that SIGPIPE ended.
PIPE_CLOSED = 141


def leave() -> NoReturn:
    """End as SIGPIPE would, which cannot be let through because sockets raise it too.

    A stored crawl takes this for a kill, so it does not count the unread pages as delivered.
    """
    if sys.stderr.isatty():
        print("\x1b[K", end="", file=sys.stderr, flush=True)  # the progress line
    os._exit(PIPE_CLOSED)


class Pipe(io.BufferedWriter):
    """Writes to standard output without holding anything back."""

    def __init__(self) -> None:
        super().__init__(io.FileIO(sys.stdout.fileno(), "w", closefd=False))

    def write(self, data: Any, /) -> int:
        try:
            count = super().write(data)
            self.flush()
        except BrokenPipeError:
            leave()
        return count
