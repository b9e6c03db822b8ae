"""What the caller's process and a crawl's worker process tell each other, over two pipes."""

import pickle
import struct
from enum import IntEnum
from typing import IO

#: After the job, the caller sends single bytes: it has dealt with a page, or it wants no more.
TAKEN, LEAVE = b"t", b"l"

_HEAD = struct.Struct("!BQ")


class Kind(IntEnum):
    """What a message holds."""

    #: From the caller: the spider's arguments, the settings and the caller's log level.
    JOB = 0
    PAGE = 1
    #: The attributes of a log record.
    LOG = 2
    #: A list of skipped rows.
    ROWS = 3
    SUMMARY = 4
    #: The exception to raise, or else whether the crawl is complete.
    END = 5


def frame(kind: Kind, pickled: bytes) -> bytes:
    return _HEAD.pack(kind, len(pickled)) + pickled


def encode(kind: Kind, value: object) -> bytes:
    return frame(kind, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))


def receive(pipe: IO[bytes]) -> tuple[Kind, bytes] | None:
    """The next message, still pickled. None if the other side has gone, even in mid-message."""
    if len(head := pipe.read(_HEAD.size)) < _HEAD.size:
        return None
    kind, size = _HEAD.unpack(head)
    pickled = pipe.read(size)
    return (Kind(kind), pickled) if len(pickled) == size else None
